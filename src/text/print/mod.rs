//! The printer. Values are numbered in the order of the text, as LLVM numbers them.

mod instructions;
mod values;

use crate::import::attributes::{self, CONVENTIONS};
use crate::ir::{
    CodeObjectVersion, Convention, Function, FunctionId, Global, GlobalId, Module, Param, Pointee, Triple, Type,
    TypeName,
};
use cranelift_entity::{EntityRef, PrimaryMap};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::fmt::{self, Write};

/// The module as text that LLVM 22 and our [`Reader`](super::Reader) take.
pub fn print(module: &Module) -> String {
    let mut taken = FxHashSet::default();
    let mut printer = Printer {
        module,
        out: String::with_capacity(module.values.len() * 48),
        function_names: module.functions.values().map(|function| symbol(&function.name, &mut taken)).collect(),
        global_names: module.globals.values().map(|global| symbol(&global.name, &mut taken)).collect(),
        value_numbers: vec![0; module.values.len()],
        block_numbers: vec![0; module.blocks.len()],
        declarations: BTreeMap::new(),
        nodes: BTreeMap::new(),
    };
    printer.module().expect("a String takes any text");
    printer.out
}

struct Printer<'a> {
    module: &'a Module,
    out: String,
    function_names: PrimaryMap<FunctionId, String>,
    global_names: PrimaryMap<GlobalId, String>,
    value_numbers: Vec<u32>,
    block_numbers: Vec<u32>,
    /// The intrinsics that are called, by name.
    declarations: BTreeMap<String, String>,
    /// The contents of metadata nodes, and their numbers.
    nodes: BTreeMap<String, usize>,
}

/// `@name`, made unique and quoted if need be.
fn symbol(name: &str, taken: &mut FxHashSet<String>) -> String {
    let mut name = if name.is_empty() { "unnamed" } else { name }.to_owned();
    while !taken.insert(name.clone()) {
        name = format!("{name}.{}", taken.len());
    }
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.'));
    if is_plain && !name.starts_with(|c: char| c.is_ascii_digit()) {
        return format!("@{name}");
    }
    format!("@{}", Quoted(name.as_bytes()))
}

struct Quoted<'a>(&'a [u8]);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        self.0.iter().try_for_each(|&byte| match byte {
            b'"' | b'\\' | ..b' ' | 0x7f.. => write!(f, "\\{byte:02X}"),
            _ => f.write_char(byte.into()),
        })?;
        f.write_char('"')
    }
}

impl<'a> Printer<'a> {
    fn module(&mut self) -> fmt::Result {
        let module = self.module;
        let triple = match module.triple {
            Triple::Bare => "amdgcn--",
            Triple::Mesa3d => "amdgcn-mesa-mesa3d",
            Triple::R600 => "r600--",
            Triple::Hsa => "amdgcn-amd-amdhsa",
        };
        writeln!(self.out, "target triple = \"{triple}\"")?;
        for name in module.aggregate_types().map(|ty| module.type_name(ty)) {
            if let Some(body) = name.definition() {
                writeln!(self.out, "{name} = type {body}")?;
            }
        }
        module.globals.iter().try_for_each(|(id, global)| self.global(id, global))?;
        module.functions.iter().try_for_each(|(id, function)| self.function(id, function))?;
        self.out.push('\n');
        self.out.extend(self.declarations.values().map(String::as_str));
        if module.code_object == CodeObjectVersion::V6 {
            let flag = self.node("i32 1, !\"amdhsa_code_object_version\", i32 600".into());
            writeln!(self.out, "!llvm.module.flags = !{{!{flag}}}")?;
        }
        let mut nodes: Vec<_> = self.nodes.iter().map(|(contents, number)| (number, contents)).collect();
        nodes.sort_unstable();
        nodes.iter().try_for_each(|(number, contents)| writeln!(self.out, "!{number} = !{{{contents}}}"))
    }

    fn name(&self, ty: Type) -> TypeName<'a> {
        self.module.type_name(ty)
    }

    /// The number of the metadata node with these contents.
    fn node(&mut self, contents: String) -> usize {
        let next = self.nodes.len();
        *self.nodes.entry(contents).or_insert(next)
    }

    /// Prints the items with commas between them.
    fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut print: impl FnMut(&mut Self, T) -> fmt::Result,
    ) -> fmt::Result {
        items.into_iter().enumerate().try_for_each(|(position, item)| {
            self.out.push_str(if position == 0 { "" } else { ", " });
            print(self, item)
        })
    }

    fn global(&mut self, id: GlobalId, global: &Global) -> fmt::Result {
        let linkage = match global.initializer {
            None => "external",
            Some(_) if global.is_local => "internal",
            Some(_) => "hidden",
        };
        let kind = if global.is_constant { "constant" } else { "global" };
        let (name, ty) = (&self.global_names[id], self.name(global.ty));
        write!(self.out, "{name} = {linkage} addrspace({}) {kind} {ty}", global.space)?;
        if let Some(initializer) = global.initializer {
            self.out.push(' ');
            self.value(initializer)?;
        }
        writeln!(self.out, ", align {}", 1u64 << global.align_log2)
    }

    fn function(&mut self, id: FunctionId, function: &Function) -> fmt::Result {
        self.number(function);
        self.out.push_str(if function.blocks.is_empty() { "\ndeclare " } else { "\ndefine " });
        if function.convention != Convention::Callable {
            let row = CONVENTIONS.iter().find(|row| row.2 == function.convention);
            write!(self.out, "{} ", row.map_or("", |row| row.0))?;
        }
        write!(self.out, "{} {}(", self.name(function.result), self.function_names[id])?;
        self.list(&function.params, Self::param)?;
        self.out.push(')');
        // Any function may hold a barrier or a cross-lane operation, and LLVM must not move its calls.
        self.out.push_str(if function.convention == Convention::Callable { " convergent" } else { "" });
        attributes::spell(&function.attributes).try_for_each(|(key, value)| write!(self.out, " {key:?}={value:?}"))?;
        if function.blocks.is_empty() {
            return writeln!(self.out);
        }
        if let Some([x, y, z]) = function.attributes.required_group_size {
            let node = self.node(format!("i32 {x}, i32 {y}, i32 {z}"));
            write!(self.out, " !reqd_work_group_size !{node}")?;
        }
        self.out.push_str(" {");
        for &block in &function.blocks {
            writeln!(self.out, "\nb{}:", self.block_numbers[block.index()])?;
            self.module.instructions(block).try_for_each(|value| self.instruction(value))?;
        }
        writeln!(self.out, "}}")
    }

    fn number(&mut self, function: &Function) {
        let module = self.module;
        (0..).zip(&function.blocks).for_each(|(number, block)| self.block_numbers[block.index()] = number);
        let instructions = function.blocks.iter().flat_map(|&block| module.instructions(block));
        let values = function.params.iter().map(|param| param.value).chain(instructions);
        for (number, value) in (0..).zip(values.filter(|&value| module[value].ty != Type::VOID)) {
            self.value_numbers[value.index()] = number;
        }
    }

    fn param(&mut self, param: &Param) -> fmt::Result {
        let ty = self.module[param.value].ty;
        write!(self.out, "{} {}", self.name(ty), if param.in_sgprs { "inreg " } else { "" })?;
        if ty.address_space().is_some() && !ty.is_vector() {
            self.out.push_str(if param.noalias { "noalias " } else { "" });
            self.out.push_str(if param.readonly { "readonly " } else { "" });
            match param.pointee {
                Pointee::Unknown => {}
                Pointee::ByValue(ty) => write!(self.out, "byval({}) ", self.name(ty))?,
                Pointee::ByReference(ty) => write!(self.out, "byref({}) ", self.name(ty))?,
            }
            if param.align_log2 > 0 {
                write!(self.out, "align {} ", 1u64 << param.align_log2)?;
            }
        }
        if let Some(&(low, high)) = self.module.ranges.get(&param.value) {
            write!(self.out, "range({} {low}, {high}) ", self.name(ty))?;
        }
        self.value(param.value)
    }
}
