//! What a clause must be, whatever its data: slots, read ports, and what lasts from one bundle to the next.

use amdgcn::r600::isa::{
    Alu, AluOp, Bundle, CHANNELS, ControlOp, Fetch, FetchFormat, FetchOp, Operand, Predicate, Scale, Select, Slots,
    Source, TRANS_SLOT,
};
use amdgcn::target::{Chip, Family};

use super::arithmetic::{Kind, kind};
use crate::{Fault, Result, Rule};

/// The chips that differ from the rest of their family, by LLVM's names.
const HAVE_FMA: [&str; 2] = ["cypress", "cayman"];
const PUSH_SOUNDLY: [&str; 2] = ["cypress", "juniper"];
const WRITE_LATE: [&str; 4] = ["r600", "r630", "rv610", "rv770"];

/// For each bank swizzle, the cycle in which each source is read.
const VECTOR_CYCLES: [[usize; 3]; 6] = [[0, 1, 2], [0, 2, 1], [1, 2, 0], [1, 0, 2], [2, 0, 1], [2, 1, 0]];
const TRANS_CYCLES: [[usize; 3]; 4] = [[2, 1, 0], [1, 2, 2], [2, 1, 2], [2, 2, 1]];

/// A rule that only one of Mesa and LLVM keeps.
pub type Dispute = Option<&'static str>;

pub fn illegal(detail: impl Into<String>) -> Fault {
    Fault::new(Rule::IllegalInstruction, detail)
}

fn require(holds: bool, rule: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(illegal(rule)) }
}

/// Whether `ALU_PUSH_BEFORE` fails where it crosses from one entry of the stack to the next.
pub fn pushes_badly_at_boundaries(chip: &Chip, family: Family) -> bool {
    family == Family::Evergreen && !PUSH_SOUNDLY.contains(&chip.name)
}

/// Checks the bundles of one clause, in order.
pub struct AluRules {
    chip: &'static Chip,
    family: Family,
    /// The slots that left a result in the bundle before.
    previous: [bool; 5],
    /// The base and the channel of that bundle's relative writes.
    relative_writes: Vec<(u8, u8)>,
    has_address: bool,
    has_predicate: bool,
    /// The words on the two LDS queues.
    queued: [usize; 2],
}

impl AluRules {
    pub fn new(chip: &'static Chip, family: Family) -> Self {
        let (previous, relative_writes, has_address, has_predicate, queued) = Default::default();
        Self { chip, family, previous, relative_writes, has_address, has_predicate, queued }
    }

    pub fn bundle(&mut self, bundle: &Bundle, is_last: bool) -> Result<Dispute> {
        let all = || bundle.instructions.iter().map(|(_, alu)| alu);
        let count = |wanted: fn(Kind) -> bool| all().filter(|alu| wanted(kind(alu.op))).count();
        let ordered = bundle.instructions.is_sorted_by(|a, b| a.0 < b.0);
        require(ordered, "the instructions of a bundle do not fill x, y, z, w and t in order, once each")?;
        let singles = count(|kind| matches!(kind, Kind::Predicate(_) | Kind::Lds | Kind::Barrier));
        let kills = count(|kind| matches!(kind, Kind::Kill(_)));
        require(
            singles + kills.min(1) <= 1,
            "a bundle has more than one of PRED_SET, kills, an LDS operation and a barrier",
        )?;
        // On Cayman another destination is an index register, which outlasts the clause.
        let loads_address = all()
            .any(|alu| matches!(kind(alu.op), Kind::Address(_)) && (alu.gpr == 0 || self.family != Family::Cayman));
        require(!loads_address || !is_last, "a clause ends by loading the address register")?;
        require(!loads_address || !all().any(is_relative), "a bundle both loads and uses the address register")?;
        destinations(bundle)?;
        self.ports(bundle)?;
        let mut dispute = None;
        for (slot, alu) in &bundle.instructions {
            self.place(bundle, *slot, alu)?;
            alu.used_sources().iter().try_for_each(|source| self.source(source))?;
            require(self.has_address || !is_relative(alu), "the clause has not loaded the address register")?;
            dispute = dispute.or(self.dispute(*slot, alu));
        }
        self.advance(bundle);
        self.has_address |= loads_address;
        require(!is_last || self.queued == [0; 2], "a clause ends with words on an LDS queue")?;
        Ok(dispute)
    }

    fn advance(&mut self, bundle: &Bundle) {
        let sources = || bundle.instructions.iter().flat_map(|(_, alu)| alu.used_sources());
        for (queued, pop) in self.queued.iter_mut().zip([Operand::POP_A, Operand::POP_B]) {
            *queued -= usize::from(sources().any(|source| source.operand == pop));
        }
        self.previous = [false; 5];
        self.relative_writes.clear();
        for &(slot, alu) in &bundle.instructions {
            self.previous[slot] = !matches!(kind(alu.op), Kind::Lds | Kind::Barrier | Kind::Nothing);
            self.has_predicate |= alu.update_predicate;
            self.relative_writes.extend((alu.write && alu.relative).then_some((alu.gpr, alu.channel)));
            let results = if alu.op == AluOp::LDS { super::lds::results(alu.lds) } else { 0 };
            self.queued[..results].iter_mut().for_each(|queued| *queued += 1);
        }
    }

    fn place(&self, bundle: &Bundle, slot: usize, alu: &Alu) -> Result<()> {
        let (name, chip) = (alu.op.name(), self.chip.name);
        if alu.op == AluOp::FMA && !HAVE_FMA.contains(&chip) {
            return Err(illegal(format!("{name} does not work on {chip}")));
        }
        // Where each slot gives the whole result, they all need the whole operands.
        let is_replicated = matches!(kind(alu.op), Kind::Value(..));
        let twin = |other: &Alu| other.op == alu.op && (!is_replicated || other.used_sources() == alu.used_sources());
        let fills = |mut slots: std::ops::Range<usize>| {
            slots.all(|wanted| bundle.instructions.iter().any(|(slot, other)| *slot == wanted && twin(other)))
        };
        let (fits, wanted) = match alu.op.slots(self.family) {
            _ if alu.op == AluOp::LDS => (slot == 0, "x"),
            _ if alu.op == AluOp::MOVA_INT => (slot == 0, "x"),
            // LLVM puts this one in the transcendental slot too.
            Some(Slots::Vector) => (slot < CHANNELS || alu.op == AluOp::FLT_TO_INT, "a vector slot"),
            Some(Slots::Pair) => (slot < CHANNELS && fills(slot & 2..(slot & 2) + 2), "x and y, or z and w"),
            Some(Slots::Spread) => (fills(0..3), "x, y and z, with the same sources"),
            Some(Slots::Quad) => (slot < CHANNELS && fills(0..4), "all four vector slots"),
            _ => (true, ""),
        };
        if !fits {
            return Err(illegal(format!("{name} must stand in {wanted}")));
        }
        let updates = alu.update_exec || alu.update_predicate;
        require(!updates || name.starts_with("PRED_SET"), "only PRED_SET updates a mask or a predicate")
    }

    fn source(&self, source: &Source) -> Result<()> {
        let channel = usize::from(source.channel);
        match source.operand {
            Operand::PREVIOUS_VECTOR => require(self.previous[channel], "PV is read where the bundle before left none"),
            Operand::PREVIOUS_SCALAR => {
                require(self.previous[TRANS_SLOT], "PS is read where the bundle before left none")
            }
            Operand::QUEUE_A | Operand::POP_A => require(self.queued[0] != 0, "LDS queue A is read while empty"),
            Operand::QUEUE_B | Operand::POP_B => require(self.queued[1] != 0, "LDS queue B is read while empty"),
            operand => {
                let may_be = |gpr, &(base, written)| written == source.channel && (source.relative || gpr >= base);
                let is_fresh = |gpr| self.relative_writes.iter().any(|write| may_be(gpr, write));
                if operand.as_gpr().is_some_and(is_fresh) && WRITE_LATE.contains(&self.chip.name) {
                    return Err(Fault::new(Rule::Hazard, "a register is read in the bundle after a relative write"));
                }
                Ok(())
            }
        }
    }

    /// In each of three cycles, each channel of the register file gives one register.
    fn ports(&self, bundle: &Bundle) -> Result<()> {
        let (most_constants, width) = if self.family == Family::R600 { (4, 1) } else { (2, 2) };
        let (mut ports, mut constants) = ([[None; CHANNELS]; 3], Vec::new());
        for &(slot, alu) in &bundle.instructions {
            let table = if slot == TRANS_SLOT { &TRANS_CYCLES[..] } else { &VECTOR_CYCLES };
            let cycles = table.get(usize::from(alu.bank_swizzle)).ok_or_else(|| illegal("no such bank swizzle"))?;
            let sources = alu.used_sources();
            // The transcendental slot takes its constants in the first cycles.
            let busy = sources.iter().filter(|source| slot == TRANS_SLOT && is_constant(source.operand)).count();
            require(busy <= 2, "the transcendental slot reads three constants")?;
            for (index, (source, &cycle)) in sources.iter().zip(cycles).enumerate() {
                let name = |source: &Source| (source.operand, source.channel, source.relative);
                let is_forwarded = matches!(source.operand, Operand::PREVIOUS_VECTOR | Operand::PREVIOUS_SCALAR);
                let is_gpr = source.operand.as_gpr().is_some();
                require(cycle >= busy || !is_gpr && !is_forwarded, "the transcendental slot reads twice in a cycle")?;
                let shares_first = slot != TRANS_SLOT && index == 1 && name(source) == name(&sources[0]);
                let port = &mut ports[cycle][usize::from(source.channel)];
                if is_gpr && !shares_first && *port.get_or_insert(name(source)) != name(source) {
                    let channel = char::from(b"xyzw"[usize::from(source.channel)]);
                    return Err(illegal(format!("two registers need channel {channel}'s read port in cycle {cycle}")));
                }
                let constant = (source.operand, source.channel / width);
                if source.operand.as_constant().is_some() && !constants.contains(&constant) {
                    constants.push(constant);
                }
            }
        }
        require(constants.len() <= most_constants, "a bundle reads more constants than there are ports for")
    }

    fn dispute(&self, slot: usize, alu: &Alu) -> Dispute {
        let sources = alu.used_sources();
        let reads_queue =
            sources.iter().any(|source| (Operand::QUEUE_A.0..=Operand::POP_B.0).contains(&source.operand.0));
        let is_modified = sources.iter().any(|source| source.negate || source.absolute);
        let name = alu.op.name();
        let takes_integers = name.ends_with("INT") && !name.starts_with("FLT") || name.ends_with("INT_TO_FLT");
        let makes_integer = name.ends_with("INT") || name.ends_with("_DX10") && name.starts_with("SET");
        let disputes = [
            (
                alu.op == AluOp::FLT_TO_INT && slot == TRANS_SLOT && self.family >= Family::Evergreen,
                "FLT_TO_INT stands in the transcendental slot",
            ),
            (
                reads_queue && (slot == TRANS_SLOT || alu.bank_swizzle > 1),
                "an LDS queue is read in the transcendental slot, or under a bank swizzle past 021",
            ),
            (is_modified && takes_integers, "an operation on integers has a modifier on a source"),
            (makes_integer && (alu.clamp || alu.scale != Scale::One), "an integer is clamped or scaled"),
            (alu.predicate != Predicate::Always && !self.has_predicate, "the clause has not set the predicate"),
            (
                matches!(alu.op, AluOp::INTERP_XY | AluOp::INTERP_ZW) && alu.bank_swizzle != 5,
                "an interpolation lacks the bank swizzle 210",
            ),
        ];
        disputes.into_iter().find_map(|(broken, rule)| broken.then_some(rule))
    }
}

fn is_relative(alu: &Alu) -> bool {
    alu.write && alu.relative || alu.used_sources().iter().any(|source| source.relative)
}

fn is_constant(operand: Operand) -> bool {
    operand.as_constant().is_some() || operand.as_inline().is_some() || operand == Operand::LITERAL
}

fn destinations(bundle: &Bundle) -> Result<()> {
    let Some(((TRANS_SLOT, last), others)) = bundle.instructions.split_last() else { return Ok(()) };
    let place = |alu: &Alu| alu.write.then_some((alu.gpr, alu.channel, alu.relative));
    let excludes =
        |alu: &Alu| alu.predicate != last.predicate && ![alu.predicate, last.predicate].contains(&Predicate::Always);
    let clashes = others.iter().any(|(_, alu)| alu.write && place(alu) == place(last) && !excludes(alu));
    require(!clashes, "two instructions of a bundle write the same channel of a register")
}

pub fn fetch_clause(family: Family, count: u8, address: u32) -> Result<()> {
    let most = if family == Family::R600 { 8 } else { 16 };
    if count > most {
        return Err(illegal(format!("a fetch clause has {count} instructions, and {most} fit")));
    }
    require(address.is_multiple_of(2), "a fetch clause is not aligned to 16 bytes")
}

/// `earlier` are the instructions before it in a clause that `op` runs.
pub fn fetch(family: Family, op: ControlOp, earlier: &[Fetch], fetch: &Fetch) -> Result<Dispute> {
    let on_textures = matches!(op, ControlOp::TEX | ControlOp::TEX_ACK);
    let belongs = match fetch.op().format() {
        FetchFormat::Gds => op == ControlOp::GDS,
        FetchFormat::Texture => on_textures,
        _ => op != ControlOp::GDS && (!on_textures || family >= Family::Evergreen),
    };
    if !belongs {
        return Err(illegal(format!("{} cannot stand in a {} clause", fetch.op().name(), op.name())));
    }
    let (gpr, channels) = match fetch {
        Fetch::Vertex(vertex) => (vertex.gpr, [Select::XYZW[usize::from(vertex.channel)]; 4]),
        Fetch::Texture(texture) => (texture.gpr, texture.selects),
        _ => return Ok(None),
    };
    let has = |op| earlier.iter().any(|fetch| fetch.op() == op);
    let has_gradients = has(FetchOp::SET_GRADIENTS_H) && has(FetchOp::SET_GRADIENTS_V);
    let needs_gradients = matches!(fetch.op(), FetchOp::SAMPLE_G | FetchOp::SAMPLE_C_G);
    require(has_gradients || !needs_gradients, "the clause has not set the gradients")?;
    let depends = earlier.iter().map(Fetch::destination).any(|written| {
        let is_written =
            |&select: &Select| written.selects.get(select as usize).is_some_and(|&to| to != Select::Masked);
        written.gpr == gpr && channels.iter().any(is_written)
    });
    Ok(depends.then_some("a fetch takes its address from another in the same clause"))
}
