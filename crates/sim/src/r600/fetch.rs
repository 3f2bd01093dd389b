//! Fetch clauses, and the reading of buffers.

use amdgcn::r600::isa::{ControlOp, Destination, Fetch, FetchOp, Select, Vertex};

use super::code::Step;
use super::group::Machine;
use super::texture::Staged;
use super::wave::refuse_relative;
use crate::format::vliw::format;
use crate::math::whole_quads;
use crate::{Fault, LANES, Result, Rule, Word, ones};

/// Four channels in every lane.
pub type Vectors = [[Word; 4]; LANES];

/// What a select picks from a vector; `None` if it is masked.
pub fn pick(select: Select, channel: impl FnOnce(usize) -> Word, one: Word) -> Option<Word> {
    match select {
        Select::Masked => None,
        Select::Zero => Some(Word::ZERO),
        Select::One => Some(one),
        _ => Some(channel(select as usize)),
    }
}

impl Machine<'_, '_> {
    pub fn run_fetches(&mut self, step: &Step, lanes: u64) -> Result<()> {
        if matches!(step.control.op, ControlOp::TEX_ACK | ControlOp::VTX_ACK | ControlOp::VTX_TC_ACK) {
            self.shared.unsettled.settle(self.index, false);
        }
        let (start, mut staged) = (self.at, Staged::default());
        let widened = |whole_quad| if whole_quad { whole_quads(lanes) } else { lanes };
        for fetch in &step.fetches {
            self.at = fetch.address;
            self.count_step()?;
            fetch.dispute.map_or(Ok(()), |rule| self.dispute(Rule::Hazard, rule))?;
            match &fetch.instruction {
                Fetch::Vertex(vertex) => self.fetch_vertex(vertex, widened(vertex.whole_quad))?,
                Fetch::Texture(texture) => self.fetch_texture(texture, widened(texture.whole_quad), &mut staged)?,
                other => return Err(Fault::unsupported(other.op().name())),
            }
        }
        self.at = start;
        Ok(())
    }

    /// The draw's first vertex and first instance are 0.
    fn fetch_vertex(&mut self, fetch: &Vertex, lanes: u64) -> Result<()> {
        refuse_relative(fetch.relative)?;
        if fetch.op != FetchOp::VFETCH || fetch.index_mode != 0 || fetch.alternate || fetch.endian_swap != 0 {
            return Err(Fault::unsupported("this form of a vertex fetch"));
        }
        let resource = self.bindings.vertex_buffer(self.code.family(), fetch.resource)?;
        let format = format(if fetch.resource_format { resource.format } else { fetch.format }, false)?;
        let (size, stride) = (format.size(), if fetch.no_stride { 0 } else { resource.stride });
        let is_packed = format.widths.iter().any(|width| width % 8 != 0);
        let alignment = if is_packed { size } else { format.widths[0] / 8 };
        let indices = *self.wave.row(fetch.gpr.into(), fetch.channel.into())?;
        let mut values = [[Word::UNDEFINED; 4]; LANES];
        let is_useful = |lane: &usize| indices[*lane].is_defined() || self.wave.valid >> lane & 1 != 0;
        for lane in ones(lanes).filter(is_useful).collect::<Vec<_>>() {
            let offset =
                indices[lane].defined("a fetch's index")?.wrapping_mul(stride).wrapping_add(fetch.offset.into());
            let mut element = [Word::ZERO; 4];
            if let Some(address) = resource.buffer.locate(offset.into(), size) {
                if !address.is_multiple_of(alignment.into()) {
                    let detail = format!("a fetch at {address:#x} is not aligned to its fields");
                    return Err(Fault::new(Rule::StrayAddress, detail));
                }
                let origin = self.origin(lane);
                if self.shared.unsettled.holds(address, size, origin) {
                    self.dispute(Rule::MissingWait, "a fetch reads what was written with no WAIT_ACK since")?;
                }
                element = format.read(self.devices.memory, |at| address + u64::from(at), origin)?;
            }
            let channels = format.decode(element);
            values[lane] =
                if fetch.resource_format { resource.swizzle.apply(channels, format.one()) } else { channels };
        }
        self.deliver(fetch.destination, lanes, &values, format.one())
    }

    pub fn deliver(&mut self, destination: Destination, lanes: u64, values: &Vectors, one: Word) -> Result<()> {
        refuse_relative(destination.relative)?;
        for (channel, select) in destination.selects.into_iter().enumerate().filter(|to| to.1 != Select::Masked) {
            let row = self.wave.row_mut(destination.gpr.into(), channel)?;
            ones(lanes).for_each(|lane| row[lane] = pick(select, |from| values[lane][from], one).unwrap_or(row[lane]));
        }
        Ok(())
    }
}
