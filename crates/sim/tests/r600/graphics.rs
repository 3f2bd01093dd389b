//! Textures, interpolation, exports and stream output.

use super::*;
use AluOp::*;
use amdgcn_sim::image::Parameters;
use amdgcn_sim::r600::{Buffer, Stream};

fn export(kind: ExportKind, base: u16, gpr: u8, selects: [Select; 4]) -> Export {
    Export { kind, base, gpr, selects, burst: 1, ..Default::default() }
}

fn floats(words: [u32; 4]) -> [f32; 4] {
    words.map(f32::from_bits)
}

/// A 2 by 2 texture of floats with a second level, as resource 3, and a linear sampler that clamps, as sampler 1.
fn with_texture(chip: &str) -> Test {
    let mut test = Test::on(chip);
    test.map(0x1000, &[1.0, 2.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 3.0, 4.0].map(f32::to_bits))
        .map(0x4000, &[9f32.to_bits()]);
    let (swizzle, clamps) = (0o5440 << 16, 0o222);
    let (resource, sampler) = if test.family() >= Generation::Evergreen {
        (
            [1 | 1 << 18, 1, 0x10, 0x40, swizzle, 1, 0, 14 | 2 << 30],
            [clamps | 1 << 9 | 1 << 11 | 1 << 15, 0x100 << 12, 0],
        )
    } else {
        (
            [1 | 1 << 19, 1 | 14 << 26, 0x10, 0x40, swizzle, 1, 2 << 30, 0],
            [clamps | 1 << 9 | 1 << 12 | 1 << 17, 0x40 << 10, 0],
        )
    };
    test.bindings.resources.insert(3, resource);
    test.bindings.samplers.insert(1, sampler);
    test
}

/// Reads the texture at (0.5, 0.5) into R2.
fn sampled(chip: &str, op: FetchOp, level: Select, offsets: [i8; 3]) -> [f32; 4] {
    let address = Texture::new(op, Destination::new(2, Select::XYZW), 1, [Select::X, Select::X, Select::Zero, level]);
    let mut test = with_texture(chip);
    test.alu(&[&[alu(MOV, 1, X, &[Source::new(Operand::HALF, 0)])]]);
    test.fetches(ControlOp::TEX, &[Fetch::Texture(Texture { resource: 3, sampler: 1, offsets, ..address })]);
    floats([X, Y, Z, W].map(|channel| test.result(2, channel)[0]))
}

#[test]
fn a_sample_follows_the_words_of_each_generation() {
    for chip in CHIPS {
        assert_eq!(sampled(chip, FetchOp::SAMPLE, Select::Zero, [0; 3]), [2.5, 0.0, 0.0, 1.0], "{chip}");
        assert_eq!(sampled(chip, FetchOp::SAMPLE_LZ, Select::Zero, [2, -2, 0])[0], 2.0, "{chip}");
        assert_eq!(sampled(chip, FetchOp::SAMPLE_L, Select::One, [0; 3])[0], 9.0, "{chip}");
    }
}

#[test]
fn evergreen_gathers_in_an_order_of_its_own() {
    assert_eq!(sampled("cayman", FetchOp::GATHER4, Select::Zero, [0; 3]), [3.0, 4.0, 2.0, 1.0]);
    assert_eq!(sampled("redwood", FetchOp::GATHER4, Select::Zero, [0; 3]), [2.0, 3.0, 4.0, 1.0]);
}

#[test]
fn helpers_give_gradients_and_export_nothing() {
    let mut test = Test::on("rv770");
    let slope = Texture::new(FetchOp::GET_GRADIENTS_V, Destination::new(2, Select::XYZW), 1, [Select::X; 4]);
    test.as_pixel_shader(0b0011)
        .alu(&[&[alu(UINT_TO_FLT, 1, X, &[r(0, X)])], &[alu(KILLE_INT, 3, X, &[r(0, X), ONE])]]);
    test.fetches(ControlOp::TEX, &[Fetch::Texture(slope)]).breaks(Rule::MissingExport, "Pixel");
    let selects = [Select::X, Select::One, Select::Masked, Select::Masked];
    let group = test.add(ControlOp::EXPORT_DONE, export(ExportKind::Pixel, 1, 2, selects)).run().unwrap();
    let [export] = group.exports() else { panic!("one export") };
    assert_eq!((export.target, export.lanes, export.enabled, export.done), (1, 0b0001, 0b0011, true));
    assert_eq!([export.values[0][0], export.values[1][0]], [2.0.into(), 1.0.into()]);
}

#[test]
fn an_interpolation_takes_j_in_its_even_slots() {
    let mut test = Test::on("cayman");
    for channel in 0..2 {
        let p0 = (channel as f32).into();
        test.attributes.set(0, 5, channel, Parameters { p0, p10: 10.0.into(), p20: 100.0.into() });
    }
    let weights = [alu(UINT_TO_FLT, 1, X, &[r(0, X)]), alu(MOV, 1, Y, &[Source::new(Operand::HALF, 0)])];
    let slots = [X, Y, Z, W].map(|slot| {
        let sources = [r(1, !slot & 1), Source::new(Operand::parameter(5), slot)];
        Alu { write: slot < Z, bank_swizzle: 5, ..alu(INTERP_XY, 2, slot, &sources) }
    });
    assert_eq!(floats(test.alu(&[&weights, &slots]).result(2, Y)), [51.0, 61.0, 71.0, 81.0]);
}

#[test]
fn a_vertex_shader_ends_both_its_kinds_of_export() {
    let mut test = Test::on("r600");
    test.config.stage = Stage::Vertex;
    test.add(ControlOp::EXPORT_DONE, export(ExportKind::Position, 60, 0, Select::XYZW));
    test.breaks(Rule::MissingExport, "Parameter");
    test.add(ControlOp::EXPORT_DONE, Export { burst: 2, ..export(ExportKind::Parameter, 3, 0, Select::XYZW) });
    assert_eq!(Vec::from_iter(test.run().unwrap().exports().iter().map(|export| export.target)), [12, 35, 36]);
    test.add(ControlOp::EXPORT, export(ExportKind::Position, 61, 0, Select::XYZW)).breaks(Rule::Hazard, "follows");
}

#[test]
fn stream_output_packs_vertices_and_drops_those_that_do_not_fit() {
    for chip in CHIPS {
        let mut test = Test::on(chip);
        test.waves = vec![0b1010, 0b0111];
        test.bindings.streams.insert(2, Stream { buffer: Buffer { address: 0x1000, size: 36 }, stride: 8 });
        let op = ControlOp::stream_write(test.family(), 0, 2).unwrap();
        test.map(0x1000, &[9; 9])
            .add(op, MemoryWrite { base: 1, mask: 1, burst: 1, ..Default::default() })
            .run()
            .unwrap();
        assert_eq!(test.words_at(0x1000), [9, 1, 9, 3, 9, 4, 9, 5, 9]);
    }
}
