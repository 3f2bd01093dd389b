//! The comment that opens a listing: what an entry point uses, how many of its waves fit on a SIMD, and why no more.

use super::{Entry, Usage};
use crate::ir::{Attributes, Convention};
use crate::target::Chip;

pub(crate) fn summary(chip: &Chip, entry: &Entry, attributes: &Attributes) -> String {
    let Usage { instructions, vgprs, sgprs, spilled_vgprs, spilled_sgprs, scratch, lds, stack, .. } = entry.usage;
    let (lanes, registers, occupancy) = match chip.vliw {
        Some(vliw) => (
            vliw.lanes,
            format!("{vgprs} GPRs, {stack} stack entries"),
            format!("{} waves, as far as GPRs decide", entry.usage.waves),
        ),
        None => (
            entry.usage.wave.lanes(),
            format!("{vgprs} VGPRs, {sgprs} SGPRs; spilled {spilled_vgprs} VGPRs, {spilled_sgprs} SGPRs"),
            occupancy(chip, entry, attributes),
        ),
    };
    format!(
        "; {} for {}, wave{lanes}\n\
         ;   code       {instructions} instructions, {} bytes\n\
         ;   registers  {registers}\n\
         ;   memory     {scratch} bytes of scratch for each lane, {lds} of LDS for each group\n\
         ;   occupancy  {occupancy}\n\n",
        entry.name.escape_debug(),
        chip.name,
        entry.size,
    )
}

fn occupancy(chip: &Chip, entry: &Entry, attributes: &Attributes) -> String {
    let Usage { wave, vgprs, sgprs, lds, cu_mode, .. } = entry.usage;
    let by_lds = group_size(entry, attributes).map_or(u32::MAX, |size| chip.lds_occupancy(wave, cu_mode, lds, size));
    let (waves, most) = (entry.usage.waves.min(by_lds), chip.limits.waves);
    if waves >= most {
        return format!("{waves} of {most} waves, the most that a SIMD holds");
    }
    let causes = [
        (
            chip.occupancy(wave, vgprs, 0),
            format!("VGPRs (more waves need at most {})", chip.vgprs_for(wave, waves + 1)),
        ),
        (chip.occupancy(wave, 0, sgprs), "SGPRs".into()),
        (by_lds, "LDS".into()),
    ];
    let causes: Vec<_> = causes.into_iter().filter(|&(fit, _)| fit == waves).map(|(_, cause)| cause).collect();
    format!("{waves} of {most} waves, limited by {}", causes.join(" and "))
}

/// The most work-items that share one allocation of LDS. In a graphics stage only the driver knows.
fn group_size(entry: &Entry, attributes: &Attributes) -> Option<u32> {
    let required = attributes.required_group_size.map(|axes| axes.into_iter().fold(1, u32::saturating_mul));
    let declared = attributes.group_size.filter(|_| entry.convention == Convention::Cs).map(|(_, most)| most);
    required.or(entry.kernel.as_ref().map(|kernel| kernel.max_group_size)).or(declared)
}
