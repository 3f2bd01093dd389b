//! Real descriptors over one-channel float images. The texel at x, y in a layer or slice z of level l holds
//! x + 10y + 100z + 1000l.

use amdgcn::ir::Dim;
use amdgcn::target::Generation;
use amdgcn_sim::image::{AttributeTable, Image, Images, Position, Ray, Request};
use amdgcn_sim::memory::{Bytes, Memory, Origin};

use amdgcn_sim::{Devices, Result, Rule, Word};

use crate::Bed;

const TEXELS: u64 = 0x3_0000_0000;
const POINT: [u32; 4] = [0, 0xfff << 12, 1 << 26, 0];
const LINEAR: [u32; 4] = [0, 0xfff << 12, 5 << 20 | 2 << 26, 0];

/// Four texels along each axis, twelve layers where there are any, and three levels.
fn descriptor(generation: Generation, dim: Dim) -> [u32; 8] {
    let last = match dim {
        Dim::D3 => 3,
        Dim::D1 | Dim::D2 => 0,
        _ => 11,
    };
    let common = 0x204 | 2 << 16 | (8 + dim as u32) << 28;
    let [format, size, depth, layers] = match generation {
        Generation::Gfx10 | Generation::Gfx10_3 => [22 << 20 | 3 << 30, 3 << 14, last, 2 << 4],
        Generation::Gfx9 => [4 << 20 | 7 << 26, 3 | 3 << 14, last, 2 << 28],
        _ => [4 << 20 | 7 << 26, 3 | 3 << 14, if dim == Dim::Cube { 1 } else { last }, last << 13],
    };
    [(TEXELS >> 8) as u32, format, size, common, depth, layers, 0, 0]
}

/// The image is in s[8:15], the sampler in s[16:19], and the address from v8 on.
fn bed(chip: &str, dim: Dim, sampler: [u32; 4], program: &str, address: &[u32]) -> Bed {
    let mut bed = Bed::new(chip, program);
    let words = descriptor(bed.chip.generation, dim);
    let image = Image::decode(bed.chip, &words).unwrap().unwrap();
    bed.memory.map(TEXELS, Bytes::undefined(1 << 15)).unwrap();
    for index in 0..3 * 12 * 16 {
        let (x, y, z, level) = (index % 4, index / 4 % 4, index / 16 % 12, index / 192);
        let (slice, layer) = if dim == Dim::D3 { (z, 0) } else { (0, z) };
        if let Some(address) = image.locate(Position { xyz: [x, y, slice], layer, level, sample: 0 }) {
            let value = (x + 10 * y + 100 * z + 1000 * level) as f32;
            bed.memory.store(address, 4, value.into(), Origin::default()).unwrap();
        }
    }
    bed.set_sgprs(8, &words);
    bed.set_sgprs(16, &sampler);
    bed.set_vgprs(8, address);
    bed
}

/// Runs one sampling instruction on a chip of each descriptor layout.
#[track_caller]
fn sample<const N: usize>(suffix: &str, dim: Dim, sampler: [u32; 4], address: &[f32], expected: [f32; N]) {
    let name = ["1D", "2D", "3D", "CUBE", "1D_ARRAY", "2D_ARRAY"][dim as usize];
    let layered = if dim as u32 >= 3 { "da" } else { "" };
    for (chip, shape) in [("gfx600", layered), ("gfx900", layered), ("gfx1030", &format!("dim:SQ_RSRC_IMG_{name}"))] {
        let operands = format!("v[4:{}], v[8:{}], s[8:15], s[16:19]", 3 + N, 7 + address.len());
        let address: Vec<_> = address.iter().map(|value| value.to_bits()).collect();
        let bed = bed(chip, dim, sampler, &format!("image_{suffix} {operands} dmask:1 {shape}"), &address).ran();
        assert_eq!(bed.vgprs(4, 0).map(f32::from_bits), expected, "{chip}: {suffix} {name}");
    }
}

fn with(mut sampler: [u32; 4], first_word: u32) -> [u32; 4] {
    sampler[0] = first_word;
    sampler
}

#[test]
fn every_dimension_finds_its_texel() {
    sample("sample_lz", Dim::D1, POINT, &[0.6], [2.0]);
    sample("sample_lz", Dim::D2, POINT, &[0.6, 0.3], [12.0]);
    sample("sample_lz", Dim::D3, POINT, &[0.6, 0.3, 0.9], [312.0]);
    sample("sample_lz", Dim::D1Array, POINT, &[0.6, 4.6], [502.0]);
    sample("sample_l", Dim::D2Array, POINT, &[0.6, 0.3, 50.0, 1.0], [2101.0]);
    sample("sample_lz", Dim::Cube, POINT, &[1.6, 1.3, 10.0], [812.0]);
}

#[test]
fn linear_filters_blend_texels_levels_and_faces() {
    sample("sample_lz", Dim::D2, LINEAR, &[0.25, 0.5], [15.5]);
    sample("sample_lz", Dim::D3, LINEAR, &[0.125, 0.125, 0.25], [50.0]);
    sample("sample_l", Dim::D1, LINEAR, &[0.25, 1.25], [1250.0]);
    // The right edge of +Z touches the left edge of +X.
    sample("sample_lz", Dim::Cube, LINEAR, &[2.0, 1.375, 4.0], [(413.0 + 10.0) / 2.0]);
}

#[test]
fn wrap_modes_and_offsets() {
    for (mode, expected) in [(0, 1.0), (1, 2.0), (2, 3.0), (3, 3.0), (6, 0.0)] {
        sample("sample_lz", Dim::D1, with(POINT, mode), &[1.3], [expected]);
    }
    sample("sample_lz_o", Dim::D2, POINT, &[f32::from_bits(0x013f), 0.6, 0.3], [21.0]);
}

#[test]
fn compare_and_gather() {
    sample("sample_c_lz", Dim::D2, with(LINEAR, 1 << 12), &[15.0, 0.25, 0.5], [0.5]);
    sample("gather4_lz", Dim::D2, POINT, &[0.25, 0.5], [20.0, 21.0, 11.0, 10.0]);
}

#[test]
fn slopes_choose_the_level() {
    sample("sample_d", Dim::D2, POINT, &[0.5, 0.0, 0.0, 0.25, 0.6, 0.6], [1011.0]);
    sample("sample_cl", Dim::D1, POINT, &[0.1, 2.0], [2000.0]);
    let program = "v_cvt_f32_u32 v9, v0; v_mul_f32 v9, 0.5, v9; image_sample_b v4, v[8:9], s[8:15], s[16:19] dmask:1 dim:SQ_RSRC_IMG_1D";
    let level = |bias: f32| {
        f32::from_bits(bed("gfx1030", Dim::D1, POINT, program, &[bias.to_bits()]).ran().vgprs::<1>(4, 1)[0])
    };
    assert_eq!([-2.0, -1.0, 0.0].map(level), [2.0, 1001.0, 2000.0]);
}

#[test]
fn loads_stores_atomics_and_queries() {
    let image = "s[8:15] dmask:1 dim:SQ_RSRC_IMG_2D_ARRAY";
    let program = format!(
        "s_mov_b64 exec, 1; image_load_mip v4, v[8:11], {image}; image_store v12, v[8:10], {image};
         image_atomic_add v13, v[8:10], {image} glc; image_load v5, [v8, v9, v10], {image}; image_load v6, [v12, v9, v10], {image};
         image_get_resinfo v[16:19], v11, s[8:15] dmask:15 dim:SQ_RSRC_IMG_2D_ARRAY"
    );
    let bed = bed("gfx1030", Dim::D2Array, POINT, &program, &[1, 0, 7, 1, 40, 2]).ran();
    assert_eq!(
        (bed.vgprs(4, 0), bed.vgprs(13, 0), bed.vgprs(16, 0)),
        ([1701f32.to_bits(), 42, 0], [40], [2, 2, 12, 3])
    );
}

#[test]
fn sixteen_bit_addresses_and_data() {
    let program = "image_sample_lz v[4:5], v8, s[8:15], s[16:19] dmask:9 dim:SQ_RSRC_IMG_2D a16 d16 tfe";
    let mut bed = bed("gfx1030", Dim::D2, POINT, program, &[0x3400_3800]);
    bed.set_vgprs(5, &[9]);
    assert_eq!(bed.ran().vgprs(4, 0), [0x3c00_4a00, 0]);
}

#[test]
fn rays_are_unpacked_for_a_stand_in() {
    struct Echo;
    impl Images for Echo {
        fn access(&mut self, _: &Request, _: &mut dyn Memory, _: Origin) -> Result<[Word; 4]> {
            unreachable!()
        }

        fn intersect(&mut self, ray: &Ray) -> Result<[Word; 4]> {
            Ok([ray.node[1], ray.start[0], ray.direction[2], ray.inverse_direction[0]])
        }
    }
    let program = "image_bvh64_intersect_ray v[4:7], v[8:16], s[0:3] a16";
    Bed::new("gfx1030", program).breaks(Rule::Unsupported, "ray");
    let mut bed = Bed::new("gfx1030", program);
    bed.set_vgprs(8, &[1, 2, 3, 4, 5, 6, 0, 0x4000_3c00, 0]);
    let attributes = &mut AttributeTable::default();
    bed.group.run(&mut Devices { memory: &mut bed.memory, images: &mut Echo, attributes }).unwrap();
    assert_eq!(bed.vgprs(4, 0), [2, 4, 1f32.to_bits(), 2f32.to_bits()]);
}

#[test]
fn samples_lie_side_by_side() {
    let image = "s[8:15] dim:SQ_RSRC_IMG_2D_MSAA";
    let program = format!("image_load v4, v[8:10], {image} dmask:1; image_msaa_load v[5:6], v[8:10], {image} dmask:5");
    let mut bed = Bed::new("gfx1030", &program);
    bed.set_sgprs(8, &[(crate::DATA >> 8) as u32, 20 << 20 | 3 << 30, 3 << 14, 0x204 | 2 << 16 | 14 << 28]);
    bed.set_vgprs(8, &[2, 1, 3]);
    assert_eq!(bed.ran().vgprs(4, 0), [75, 72, 74, 0]);
}
