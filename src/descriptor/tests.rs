use super::*;
use crate::ErrorKind;
use crate::ir::Convention;
use crate::target::{CHIPS, Chip};

fn chip(name: &str) -> &'static Chip {
    Chip::named(name).unwrap()
}

/// The last words are the constants in the shaders that RADV makes for these chips.
#[test]
fn a_raw_buffer_has_the_words_that_drivers_use() {
    let buffer = BufferDescriptor { address: 0xffff_8000_1234_5678, records: 100, ..Default::default() };
    assert_eq!(buffer.encode(chip("gfx600")), Ok([0x1234_5678, 0x8000, 100, 0x0002_7fac]));
    assert_eq!(buffer.encode(chip("gfx1030")), Ok([0x1234_5678, 0x8000, 100, 0x3101_6fac]));
    for name in ["gfx1100", "gfx1200"] {
        assert_eq!(buffer.encode(chip(name)), Ok([0x1234_5678, 0x8000, 100, 0x3001_6fac]));
    }
}

/// The words are those of Mesa's `ac_build_attr_ring_descriptor`.
#[test]
fn an_attribute_ring_keeps_sixteen_bytes_together() {
    let ring = BufferDescriptor {
        records: 0x1000,
        data_format: DataFormat::_32_32_32_32,
        number_format: NumberFormat::Float,
        bounds: Bounds::IndexAndOffset,
        index_stride: 32,
        element_size: 16,
        ..Default::default()
    };
    assert_eq!(ring.encode(chip("gfx1100")), Ok([0, 0xc000_0000, 0x1000, 0x0043_ffac]));
    assert_eq!(BufferDescriptor::decode(chip("gfx1200"), ring.encode(chip("gfx1200")).unwrap()), Ok(ring));
    assert_eq!(ring.encode(chip("gfx1030")).unwrap_err().kind(), ErrorKind::Unsupported);
}

#[test]
fn only_gfx8_counts_records_in_bytes() {
    let buffer = BufferDescriptor { records: 10, stride: 12, ..Default::default() };
    let records = ["gfx700", "gfx803", "gfx900"].map(|name| buffer.encode(chip(name)).unwrap()[2]);
    assert_eq!(records, [10, 120, 10]);
    assert_eq!(BufferDescriptor { index_stride: 64, ..buffer }.encode(chip("gfx803")).unwrap()[2], 10);
}

#[test]
fn buffers_come_back_as_they_went_in() {
    let typed = BufferDescriptor {
        address: 0x7654_3210_0004,
        records: 77,
        stride: 16383,
        data_format: DataFormat::_2_10_10_10,
        number_format: NumberFormat::Snorm,
        swizzle: [Swizzle::Z, Swizzle::Identity, Swizzle::Zero, Swizzle::One],
        ..Default::default()
    };
    for chip in CHIPS {
        for buffer in [typed, BufferDescriptor { index_stride: 32, element_size: 4, ..typed }] {
            assert_eq!(BufferDescriptor::decode(chip, buffer.encode(chip).unwrap()), Ok(buffer), "{}", chip.name);
        }
    }
}

fn texture() -> ImageDescriptor {
    ImageDescriptor {
        address: 0x1234_5678_9a00,
        dimension: Dimension::_2d,
        data_format: DataFormat::_8_8_8_8,
        width: 1000,
        height: 600,
        depth: 1,
        pitch: 1000,
        levels: 1,
        samples: 1,
        ..Default::default()
    }
}

#[test]
fn an_image_has_its_words() {
    let gfx6 = [0x3456_789a, 0x00a0_0012, 0x4095_c3e7, 0x9000_0fac, 0x007c_e000, 0, 0, 0];
    let gfx10 = [0x3456_789a, 0xc380_0012, 0x8095_c0f9, 0x9000_0fac, 0, 0x0040_0000, 0, 0];
    assert_eq!(texture().encode(chip("gfx600")), Ok(gfx6));
    assert_eq!(texture().encode(chip("gfx1010")), Ok(gfx10));
}

#[test]
fn images_come_back_as_they_went_in() {
    let images = [
        ImageDescriptor { first_level: 2, last_level: 9, levels: 10, min_lod: 2.5, tiling: 27, ..texture() },
        ImageDescriptor { dimension: Dimension::_3d, depth: 8192, width: 16384, pitch: 16384, ..texture() },
        ImageDescriptor { dimension: Dimension::Cube, first_layer: 6, last_layer: 17, ..texture() },
        ImageDescriptor { dimension: Dimension::_2dMsaaArray, samples: 8, last_layer: 3, ..texture() },
        ImageDescriptor { data_format: DataFormat::Bc7, number_format: NumberFormat::Srgb, ..texture() },
    ];
    for chip in CHIPS {
        for image in images {
            assert_eq!(ImageDescriptor::decode(chip, image.encode(chip).unwrap()), Ok(image), "{}", chip.name);
        }
    }
}

#[test]
fn a_pitch_is_kept_or_refused() {
    let image = ImageDescriptor { pitch: 9000, ..texture() };
    for chip in ["gfx600", "gfx900", "gfx1030", "gfx1100", "gfx1200"].map(chip) {
        assert_eq!(ImageDescriptor::decode(chip, image.encode(chip).unwrap()), Ok(image));
    }
    assert_eq!(image.encode(chip("gfx1010")).unwrap_err().kind(), ErrorKind::Unsupported);
}

#[test]
fn samplers_come_back_as_they_went_in() {
    let sampler = SamplerDescriptor {
        address_mode: [AddressMode::Mirror, AddressMode::ClampToBorder, AddressMode::ClampToEdge],
        mag_filter: Filter::Linear,
        min_filter: Filter::AnisotropicLinear,
        mip_filter: MipFilter::Linear,
        reduction: Reduction::Max,
        max_anisotropy: 16,
        compare: CompareFunction::GreaterOrEqual,
        min_lod: 0.25,
        max_lod: 15.0,
        lod_bias: -1.5,
        border_color: BorderColor::Table,
        border_index: 4095,
        unnormalized: true,
        truncate_coordinates: false,
        cube_seams: true,
    };
    for chip in CHIPS {
        assert_eq!(SamplerDescriptor::decode(chip, sampler.encode(chip).unwrap()), Ok(sampler), "{}", chip.name);
    }
}

#[test]
fn what_does_not_fit_is_named() {
    let chip = chip("gfx1030");
    let buffer = |buffer: BufferDescriptor| buffer.encode(chip).unwrap_err().to_string();
    let image = |image: ImageDescriptor| image.encode(chip).unwrap_err().to_string();
    let raw = BufferDescriptor::default();
    assert_eq!(buffer(BufferDescriptor { stride: 16384, ..raw }), "stride is 16384, and must be from 0 to 16383");
    assert!(buffer(BufferDescriptor { address: 1 << 48, ..raw }).contains("48 bits"));
    assert!(buffer(BufferDescriptor { data_format: DataFormat::Bc1, ..raw }).contains("data_format 35"));
    assert!(buffer(BufferDescriptor { index_stride: 12, ..raw }).contains("power of two from 8 to 64"));
    assert_eq!(image(ImageDescriptor { height: 16385, ..texture() }), "height is 16385, and must be from 1 to 16384");
    assert!(image(ImageDescriptor { address: 0x80, ..texture() }).contains("multiple of 256"));
    assert!(image(ImageDescriptor { first_level: 1, ..texture() }).contains("first_level"));
}

#[test]
fn a_layout_aligns_descriptors_and_fills_the_gaps() {
    let mut layout = SgprLayout::new(chip("gfx600"), Convention::Ps);
    let kinds = [SgprKind::Int, SgprKind::Image, SgprKind::Pointer, SgprKind::Sampler, SgprKind::Float];
    assert_eq!(kinds.map(|kind| layout.add(&format!("{kind:?}"), kind).unwrap()), [0, 4, 2, 12, 1]);
    let error = layout.add("more", SgprKind::Int).unwrap_err();
    assert_eq!(error.message(), "\"more\" needs 1 more, but 16 user SGPRs fit and 16 are in use");
    assert_eq!(layout.add("mask", SgprKind::System), Ok(16));
    assert_eq!(layout.user_count(), 16);
}

#[test]
fn a_merged_stage_has_its_system_sgprs_first() {
    let mut layout = SgprLayout::new(chip("gfx900"), Convention::Gs);
    assert_eq!(layout.add("system", SgprKind::System), Ok(0));
    assert_eq!(["a", "b", "c", "d"].map(|name| layout.add(name, SgprKind::Image).unwrap()), [8, 16, 24, 32]);
    assert_eq!(layout.user_count(), 32);
    assert_eq!(layout.add("e", SgprKind::Int).unwrap_err().kind(), ErrorKind::Limit);
}
