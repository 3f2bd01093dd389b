//! What ties a program to its stage: inputs, interpolation, kills, barriers, exports and stream output.

use super::Selector;
use super::memory::{LOCKABLE_WORDS, mask_of};

use crate::ir::{Convention, Gpu, Intrinsic};
use crate::opt::{Access, Conversion, Id, Input, Node, Op, Traits, arg};
use crate::r600::isa::{AluOp, CHANNELS, Control, ControlOp, Export, ExportKind, MemoryWrite, Operand};
use crate::r600::machine::{Arg, Chains, Kind, Register, Source, Value};
use crate::r600::slots;
use crate::target::{Quirks, Vliw};
use crate::{Error, Result};
use cranelift_entity::EntityRef;

const ATTRIBUTES: u32 = 32;

/// The export target for a pixel shader that writes nothing.
const NULL_TARGET: u32 = 9;

/// Runs of export targets: the first as the IR numbers it, how many, and the kind and number that it has here.
const TARGETS: [(u32, u32, ExportKind, u16); 4] = [
    (0, 8, ExportKind::Pixel, 0),
    (8, 1, ExportKind::Pixel, 61),
    (12, 4, ExportKind::Position, 60),
    (32, 32, ExportKind::Parameter, 0),
];

/// The data formats of a typed store whose channels are whole words, and the number formats that leave those as they are.
const WORD_FORMATS: [u8; CHANNELS] = [4, 11, 13, 14];
const PLAIN_NUMBERS: [u8; 3] = [4, 5, 7];

impl Selector<'_> {
    fn input(&mut self, word: u32) -> Result<Arg> {
        if word >= 4 * Vliw::GPRS {
            return Err(Error::limit("the parameters do not fit in the registers"));
        }
        let (value, register) = (self.new_value(), Register { row: (word / 4) as u8, channel: word as u8 % 4 });
        let rows = self.function.groups.len().max(usize::from(register.row) + 1);
        self.function.groups.resize(rows, [None; CHANNELS]);
        let data = &mut self.function.values[value];
        (data.register, data.channel, data.group) = (Some(register), Some(register.channel), Some(register.row.into()));
        self.function.inputs.push(value);
        self.function.input_rows = rows as u32;
        Ok(Arg::of(value))
    }

    /// A kernel has its item's id in R0 and its group's in R1. A shader's words fill the channels from R0.x on, after
    /// the attributes where those arrive in registers.
    pub(super) fn place_inputs(&mut self) -> Result<()> {
        let (body, source) = (self.body, self.subject.source);
        self.function.input_rows = 0;
        self.survey_attributes()?;
        let mut next = if self.subject.vliw.has(Quirks::INTERPOLATES) { 0 } else { 4 * self.usage.attributes };
        (0..next).try_for_each(|word| self.input(word).map(drop))?;
        let mut user_data = 0;
        for &(input, id) in &body.inputs {
            self.state.words[id.index()] = match input {
                Input::Param { index, .. } if source.params[usize::from(index)].in_sgprs => {
                    if u32::from(user_data) == LOCKABLE_WORDS {
                        return Err(Error::limit(format!(
                            "the SGPR arguments may have at most {LOCKABLE_WORDS} words"
                        )));
                    }
                    user_data += 1;
                    Source::Constant { buffer: slots::USER_DATA_BUFFER, word: user_data - 1 }.into()
                }
                Input::Param { .. } => {
                    next += 1;
                    self.input(next - 1)?
                }
                Input::System(op @ (Gpu::WorkitemIdX | Gpu::WorkitemIdY | Gpu::WorkitemIdZ)) => {
                    self.input(op as u32 - Gpu::WorkitemIdX as u32)?
                }
                Input::System(op @ (Gpu::WorkgroupIdX | Gpu::WorkgroupIdY | Gpu::WorkgroupIdZ)) => {
                    self.input(4 + op as u32 - Gpu::WorkgroupIdX as u32)?
                }
                Input::System(op) => return Err(self.lacks(Intrinsic::Gpu(op))),
            };
        }
        self.usage.user_sgprs = user_data.into();
        if source.convention == Convention::Kernel {
            self.function.input_rows = 2;
        }
        Ok(())
    }

    /// The attribute and the channel that an interpolation reads.
    fn attribute_of(&self, node: &Node) -> Option<(u32, u32)> {
        let first = match node.op {
            Op::Gpu(Gpu::InterpMov) => 1,
            Op::Gpu(Gpu::InterpP2) => 2,
            _ => return None,
        };
        let args = self.body.args_of(node);
        self.body.constant(args[first + 1]).zip(self.body.constant(args[first]))
    }

    fn survey_attributes(&mut self) -> Result<()> {
        let (body, mut smooth) = (self.body, 0);
        let blocks = if self.subject.source.convention == Convention::Ps { &body.nest.order[..] } else { &[] };
        for &id in blocks.iter().flat_map(|&block| &body.block(block).nodes) {
            let Some((attribute, _)) = self.attribute_of(&body[id]) else { continue };
            if attribute >= ATTRIBUTES {
                return Err(self.lacks(format_args!("attribute {attribute}")).at(body.origin(id)));
            }
            self.usage.attributes = self.usage.attributes.max(attribute + 1);
            *if body[id].op == Op::Gpu(Gpu::InterpMov) { &mut self.usage.flat_attributes } else { &mut smooth } |=
                1 << attribute;
        }
        if smooth & self.usage.flat_attributes != 0 {
            return Err(self.lacks("attribute that is both flat and interpolated"));
        }
        Ok(())
    }

    pub(super) fn intrinsic(&mut self, op: Gpu, node: &Node) -> Result<Arg> {
        let args = self.body.args_of(node);
        match op {
            Gpu::Wqm => return Ok(self.arg(args[0])),
            Gpu::InterpMov | Gpu::InterpP2 => return self.interpolate(node),
            Gpu::CubeTc | Gpu::CubeSc | Gpu::CubeMa | Gpu::CubeId => return Ok(self.cube(op, node.args)),
            // The second step does the work of both.
            Gpu::InterpP1 if node.uses == 1 => {}
            Gpu::Kill | Gpu::WqmDemote => {
                let (test, args) = self.test(args[0], false);
                self.usage.discards = true;
                self.push_effect(Kind::Closing(test.kill), &args, None, Chains::OUTSIDE);
            }
            Gpu::WaveBarrier => self.push_effect(Kind::Wait, &[], None, Chains::all()),
            Gpu::SBarrier if self.subject.source.convention == Convention::Kernel => {
                self.push_effect(Kind::Wait, &[], None, Chains::all());
                self.push_effect(Kind::Closing(AluOp::GROUP_BARRIER), &[], None, Chains::all());
            }
            Gpu::Export => self.export(args)?,
            Gpu::EndPgm => return Err(self.lacks("way to trap or to end a wave early")),
            _ => return self.arithmetic(node).ok_or_else(|| self.lacks(Intrinsic::Gpu(op))),
        }
        Ok(Arg::default())
    }

    /// The results of an operation that takes all four vector slots. One instruction serves all who ask in a block.
    fn wide(
        &mut self,
        op: AluOp,
        key: [Id; 3],
        args: impl FnOnce(&mut Self) -> [[Arg; 2]; CHANNELS],
    ) -> [Option<Value>; CHANNELS] {
        if let Some(&results) = self.state.wide.get(&(op, key)) {
            return results;
        }
        let args = args(self);
        let results = std::array::from_fn(|channel| {
            let result = self.new_result();
            self.function.values[result].channel = Some(channel as u8);
            Some(result)
        });
        self.push(Kind::Wide([Some(op); CHANNELS]), args.as_flattened(), results);
        self.state.wide.insert((op, key), results);
        results
    }

    fn cube(&mut self, op: Gpu, coordinates: [Id; 3]) -> Arg {
        let results = self.wide(AluOp::CUBE, coordinates, |this| {
            let [x, y, z] = coordinates.map(|id| this.in_register(this.arg(id)));
            [[z, y], [z, x], [x, z], [y, z]]
        });
        let channel = [Gpu::CubeTc, Gpu::CubeSc, Gpu::CubeMa].iter().position(|&known| known == op).unwrap_or(3);
        results[channel].map(Arg::of).unwrap_or_default()
    }

    fn interpolate(&mut self, node: &Node) -> Result<Arg> {
        let (body, args) = (self.body, self.body.args_of(node));
        let is_flat = node.op == Op::Gpu(Gpu::InterpMov);
        let first_step = &body[args[0]];
        let is_whole = match is_flat {
            true => body.constant(args[0]) == Some(Gpu::FIRST_VERTEX),
            false => first_step.op == Op::Gpu(Gpu::InterpP1) && body.args_of(first_step)[1..3] == args[2..4],
        };
        let (attribute, channel) = self
            .attribute_of(node)
            .filter(|_| is_whole && self.subject.source.convention == Convention::Ps)
            .ok_or_else(|| self.lacks("interpolation but of a whole channel in a pixel shader"))?;
        if !self.subject.vliw.has(Quirks::INTERPOLATES) {
            return Ok(Arg::of(self.function.inputs[(4 * attribute + channel) as usize]));
        }
        let parameter = |channel: u32| Source::Special(Operand::parameter(attribute as u8), channel as u8).into();
        if is_flat {
            let result = self.alu(AluOp::INTERP_LOAD_P0, &[parameter(channel)]);
            result.value().into_iter().for_each(|value| self.function.values[value].channel = Some(channel as u8));
            return Ok(result);
        }
        let (op, [i, j]) =
            (if channel < 2 { AluOp::INTERP_XY } else { AluOp::INTERP_ZW }, [body.args_of(first_step)[0], args[1]]);
        let results = self.wide(op, [i, j, args[3]], |this| {
            // Both are read in the same cycle, so they must be in different channels.
            let [i, j] = [i, j].map(|id| this.in_register(this.arg(id)));
            let [i, j, ..] = this.vector([i, j, Arg::default(), Arg::default()], true);
            [0, 1, 2, 3].map(|slot| [if slot % 2 == 0 { j } else { i }, parameter(slot)])
        });
        Ok(results[channel as usize].map(Arg::of).unwrap_or_default())
    }

    fn export(&mut self, args: &[Id]) -> Result<()> {
        let target = self.body.constant(args[0]).unwrap_or(0);
        let is_pixel_shader = self.subject.source.convention == Convention::Ps;
        if target == NULL_TARGET && is_pixel_shader {
            return Ok(());
        }
        let run =
            TARGETS.iter().find(|run| (run.0..run.0 + run.1).contains(&target) && self.export_kinds().contains(&run.2));
        let &(first, _, kind, base) =
            run.ok_or_else(|| self.lacks(format_args!("export target {target} in this stage")))?;
        let data = std::array::from_fn(|channel| self.arg(args[2 + channel]));
        self.add_export(kind, base + (target - first) as u16, data)
    }

    fn export_kinds(&self) -> &'static [ExportKind] {
        match self.subject.source.convention {
            Convention::Ps => &[ExportKind::Pixel],
            Convention::Vs => &[ExportKind::Position, ExportKind::Parameter],
            _ => &[],
        }
    }

    fn add_export(&mut self, kind: ExportKind, base: u16, data: [Arg; CHANNELS]) -> Result<()> {
        if self.subject.plan.step(self.block).is_nested {
            return Err(self.lacks("exports inside a branch or a loop"));
        }
        let (data, export) =
            (self.vector(data, true), Export { kind, base, burst: 1, element_size: 3, ..Export::default() });
        self.exports[kind as usize] = Some(self.function.insts.len());
        self.push_effect(Kind::Output(Control::new(ControlOp::EXPORT, export)), &data, None, Chains::OUTSIDE);
        Ok(())
    }

    /// The hardware waits for a last export of each kind that the stage has, so one that writes nothing may be added.
    pub(super) fn finish_exports(&mut self) -> Result<()> {
        for &kind in self.export_kinds() {
            if self.exports[kind as usize].is_none() {
                let base = TARGETS.iter().find(|run| run.2 == kind).map_or(0, |run| run.3);
                self.add_export(kind, base, Default::default())?;
            }
            if let Some(Kind::Output(control)) =
                self.exports[kind as usize].map(|last| &mut self.function.insts[last].kind)
            {
                control.op = ControlOp::EXPORT_DONE;
            }
        }
        Ok(())
    }

    /// The hardware knows where in the buffer the vertex goes, and whether it fits.
    pub(super) fn stream_out(&mut self, id: Id, access: &Access) -> Result<()> {
        let (body, args) = (self.body, self.body.args(id));
        let slot = usize::from(self.slot(args[arg::RESOURCE], "stream buffer", 4 * slots::STREAM_BUFFERS)?);
        let (stream, buffer) = (slot / slots::STREAM_BUFFERS as usize, slot % slots::STREAM_BUFFERS as usize);
        let op = ControlOp::stream_write(self.subject.vliw.family, stream, buffer)
            .ok_or_else(|| self.lacks("vertex streams but the first"))?;
        let offset = [args[arg::ADDRESS], args[arg::SCALAR_OFFSET]]
            .iter()
            .try_fold(access.offset as u32, |sum, &id| sum.checked_add(body.constant(id)?));
        let base = offset
            .filter(|offset| offset % 4 == 0 && offset / 4 < 1 << 13 && !access.traits.contains(Traits::INDEXED))
            .ok_or_else(|| self.lacks("address for stream output but a constant number of words into the vertex"))?;
        let is_plain = match access.conversion {
            Conversion::None => access.size >= 4,
            Conversion::Typed(format) => {
                WORD_FORMATS[usize::from(access.size) - 1] == format & 15 && PLAIN_NUMBERS.contains(&(format >> 4))
            }
            Conversion::Described => false,
        };
        if !is_plain {
            return Err(self.lacks("format for stream output but a whole word for each channel"));
        }
        let data = self.vector(self.vector_of(args[arg::DATA]), false);
        // There are no elements of three words, so those count as four.
        let element_size = [0, 1, 3, 3][usize::from(body[args[arg::DATA]].words) - 1];
        let write = MemoryWrite {
            base: (base / 4) as u16,
            size: 0xfff,
            mask: mask_of(&data),
            element_size,
            burst: 1,
            ..MemoryWrite::default()
        };
        self.push_effect(Kind::Output(Control::new(op, write)), &data, None, Chains::OUTSIDE);
        Ok(())
    }
}
