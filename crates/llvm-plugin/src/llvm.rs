//! Handles on LLVM's C API, which only read.
//!
//! A handle lives no longer than the [`Module`] that it came from. LLVM does not check what kind of value it is asked
//! about, so each group of queries below is for the kind that its heading names, and the walk asks for the kind first.

#![allow(unsafe_code)]

use crate::bridge::{self, Assembly, Atomicity, Promises, TwoWords};
use std::ffi::{CStr, c_char, c_uint};
use std::iter::successors;
use std::marker::PhantomData;
use sys::*;

#[allow(dead_code, non_camel_case_types, non_snake_case, non_upper_case_globals, clippy::all)]
pub mod sys {
    include!(concat!(env!("OUT_DIR"), "/llvm.rs"));
}

/// Turns what the C API returns into what the walk sees.
trait FromRaw<Raw> {
    fn from_raw(raw: Raw) -> Self;
}

impl<T> FromRaw<T> for T {
    fn from_raw(raw: T) -> T {
        raw
    }
}

impl FromRaw<LLVMBool> for bool {
    fn from_raw(raw: LLVMBool) -> bool {
        raw != 0
    }
}

macro_rules! handles {
    ($($name:ident $raw:ty;)*) => {$(
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub struct $name<'m>($raw, PhantomData<&'m ()>);

        impl FromRaw<$raw> for $name<'_> {
            fn from_raw(raw: $raw) -> Self {
                Self(raw, PhantomData)
            }
        }

        impl FromRaw<$raw> for Option<$name<'_>> {
            fn from_raw(raw: $raw) -> Self {
                (!raw.is_null()).then(|| $name::from_raw(raw))
            }
        }
    )*};
}

handles! {
    Module LLVMModuleRef;
    Value LLVMValueRef;
    Type LLVMTypeRef;
    Block LLVMBasicBlockRef;
    Attribute LLVMAttributeRef;
}

/// Methods that each pass the handle and their arguments to one function.
macro_rules! queries {
    ($($visibility:vis $name:ident($($argument:ident)*) -> $result:ty = $function:path;)*) => {$(
        #[inline]
        $visibility fn $name(self, $($argument: c_uint),*) -> $result {
            FromRaw::from_raw(unsafe { $function(self.0, $($argument),*) })
        }
    )*};
}

/// A string whose length comes back through a pointer. It must live for `'m`, and may be null.
unsafe fn counted<'m, N: Default + TryInto<usize>>(get: impl FnOnce(&mut N) -> *const c_char) -> &'m [u8] {
    let mut length = N::default();
    let start = get(&mut length);
    if start.is_null() {
        &[]
    } else {
        unsafe { std::slice::from_raw_parts(start.cast(), length.try_into().unwrap_or(0)) }
    }
}

/// Takes over a string that LLVM has allocated.
unsafe fn owned(message: *mut c_char) -> Vec<u8> {
    let text = unsafe { CStr::from_ptr(message) }.to_bytes().to_vec();
    unsafe { LLVMDisposeMessage(message) };
    text
}

/// The number of an attribute that is no string. If this LLVM lacks it, a number that nothing has.
pub fn attribute_kind(name: &str) -> u32 {
    unsafe { LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()) }
}

impl<'m> Module<'m> {
    /// The module must stay alive and unchanged for `'m`.
    pub unsafe fn new(module: LLVMModuleRef) -> Self {
        Self::from_raw(module)
    }

    queries! {
        first_variable() -> Option<Value<'m>> = LLVMGetFirstGlobal;
        first_function() -> Option<Value<'m>> = LLVMGetFirstFunction;
        pub first_alias() -> Option<Value<'m>> = LLVMGetFirstGlobalAlias;
    }

    pub fn variables(self) -> impl Iterator<Item = Value<'m>> {
        successors(self.first_variable(), |variable| variable.next_variable())
    }

    pub fn functions(self) -> impl Iterator<Item = Value<'m>> {
        successors(self.first_function(), |function| function.next_function())
    }

    pub fn assembly(self) -> &'m [u8] {
        unsafe { counted(|length| LLVMGetModuleInlineAsm(self.0, length)) }
    }

    pub fn metadata_kind(self, name: &str) -> u32 {
        unsafe { LLVMGetMDKindIDInContext(LLVMGetModuleContext(self.0), name.as_ptr().cast(), name.len() as c_uint) }
    }

    /// A module flag, as a node whose one operand is its value.
    pub fn flag(self, name: &[u8]) -> Option<Value<'m>> {
        let flag = unsafe { LLVMGetModuleFlag(self.0, name.as_ptr().cast(), name.len()) };
        (!flag.is_null()).then(|| Value::from_raw(unsafe { LLVMMetadataAsValue(LLVMGetModuleContext(self.0), flag) }))
    }

    pub fn text(self) -> Vec<u8> {
        unsafe { owned(LLVMPrintModuleToString(self.0)) }
    }
}

impl<'m> Value<'m> {
    queries! {
        pub kind() -> LLVMValueKind = LLVMGetValueKind;
        pub ty() -> Type<'m> = LLVMTypeOf;

        // Instructions, constants and nodes. Only a node's operand can be absent.
        pub operand_count() -> i32 = LLVMGetNumOperands;
        pub operand(index) -> Value<'m> = LLVMGetOperand;
        pub node_operand(index) -> Option<Value<'m>> = LLVMGetOperand;
        pub promises() -> Promises = bridge::promises;
        pub indexed_type() -> Type<'m> = LLVMGetGEPSourceElementType;

        // Constants.
        pub bits() -> TwoWords = bridge::constant_bits;
        pub element(index) -> Value<'m> = LLVMGetAggregateElement;
        pub is_string() -> bool = LLVMIsConstantString;
        pub constant_opcode() -> LLVMOpcode = LLVMGetConstOpcode;

        // Variables and functions.
        next_variable() -> Option<Value<'m>> = LLVMGetNextGlobal;
        next_function() -> Option<Value<'m>> = LLVMGetNextFunction;
        pub content_type() -> Type<'m> = LLVMGlobalGetValueType;
        pub linkage() -> LLVMLinkage = LLVMGetLinkage;
        pub visibility() -> LLVMVisibility = LLVMGetVisibility;
        pub initializer() -> Option<Value<'m>> = LLVMGetInitializer;
        pub is_constant_variable() -> bool = LLVMIsGlobalConstant;
        pub is_thread_local() -> bool = LLVMIsThreadLocal;
        pub convention() -> u32 = LLVMGetFunctionCallConv;
        pub param_count() -> u32 = LLVMCountParams;
        pub param(index) -> Value<'m> = LLVMGetParam;
        pub first_block() -> Option<Block<'m>> = LLVMGetFirstBasicBlock;
        pub attribute(place kind) -> Option<Attribute<'m>> = LLVMGetEnumAttributeAtIndex;
        pub function_metadata(kind) -> Option<Value<'m>> = bridge::function_metadata;

        // Instructions.
        next_instruction() -> Option<Value<'m>> = LLVMGetNextInstruction;
        pub opcode() -> LLVMOpcode = LLVMGetInstructionOpcode;
        pub has_metadata() -> bool = LLVMHasMetadata;
        pub metadata(kind) -> Option<Value<'m>> = LLVMGetMetadata;
        pub int_predicate() -> LLVMIntPredicate = LLVMGetICmpPredicate;
        pub float_predicate() -> LLVMRealPredicate = LLVMGetFCmpPredicate;
        pub mask_length() -> u32 = LLVMGetNumMaskElements;
        pub mask_lane(index) -> i32 = LLVMGetMaskValue;
        pub incoming_block(index) -> Block<'m> = LLVMGetIncomingBlock;
        pub successor_count() -> u32 = LLVMGetNumSuccessors;
        pub successor(index) -> Block<'m> = LLVMGetSuccessor;
        pub case_value(index) -> Value<'m> = bridge::case_value;

        // Accesses to memory. A variable has an alignment too.
        pub allocated_type() -> Type<'m> = LLVMGetAllocatedType;
        pub alignment() -> u32 = LLVMGetAlignment;
        pub is_volatile() -> bool = LLVMGetVolatile;
        pub plain_ordering() -> LLVMAtomicOrdering = LLVMGetOrdering;
        pub atomicity() -> Atomicity<'m> = bridge::atomicity;
        pub update() -> LLVMAtomicRMWBinOp = LLVMGetAtomicRMWBinOp;

        // Calls, and inline assembly.
        pub callee() -> Value<'m> = LLVMGetCalledValue;
        pub argument_count() -> u32 = LLVMGetNumArgOperands;
        pub call_attribute(place kind) -> Option<Attribute<'m>> = LLVMGetCallSiteEnumAttribute;
        pub assembly() -> Assembly<'m> = bridge::assembly;
    }

    pub fn name(self) -> &'m [u8] {
        unsafe { counted(|length| LLVMGetValueName2(self.0, length)) }
    }

    pub fn text(self) -> Vec<u8> {
        unsafe { owned(LLVMPrintValueToString(self.0)) }
    }

    /// Of a constant that is a string.
    pub fn string(self) -> &'m [u8] {
        unsafe { counted(|length| LLVMGetAsString(self.0, length)) }
    }

    /// Empty for what is no metadata string.
    pub fn metadata_string(self) -> &'m [u8] {
        unsafe { counted(|length| LLVMGetMDString(self.0, length)) }
    }

    /// Of `extractvalue` and `insertvalue`.
    pub fn path(self) -> &'m [u32] {
        unsafe { std::slice::from_raw_parts(LLVMGetIndices(self.0), LLVMGetNumIndices(self.0) as usize) }
    }

    pub fn blocks(self) -> impl Iterator<Item = Block<'m>> {
        successors(self.first_block(), |block| block.next())
    }

    /// The keys and values of a function's string attributes.
    pub fn settings(self) -> impl Iterator<Item = (&'m [u8], &'m [u8])> {
        let place = LLVMAttributeFunctionIndex as LLVMAttributeIndex;
        let mut all = vec![std::ptr::null_mut(); unsafe { LLVMGetAttributeCountAtIndex(self.0, place) } as usize];
        unsafe { LLVMGetAttributesAtIndex(self.0, place, all.as_mut_ptr()) };
        all.into_iter().filter(|&attribute| unsafe { LLVMIsStringAttribute(attribute) } != 0).map(|attribute| unsafe {
            let key = counted(|length| LLVMGetStringAttributeKind(attribute, length));
            (key, counted(|length| LLVMGetStringAttributeValue(attribute, length)))
        })
    }
}

impl<'m> Type<'m> {
    queries! {
        pub kind() -> LLVMTypeKind = LLVMGetTypeKind;
        pub width() -> u32 = LLVMGetIntTypeWidth;
        pub address_space() -> u32 = LLVMGetPointerAddressSpace;
        pub element() -> Type<'m> = LLVMGetElementType;
        pub lanes() -> u32 = LLVMGetVectorSize;
        pub length() -> u64 = bridge::array_length;
        pub is_opaque() -> bool = LLVMIsOpaqueStruct;
        pub is_packed() -> bool = LLVMIsPackedStruct;
        pub field_count() -> u32 = LLVMCountStructElementTypes;
        pub field(index) -> Type<'m> = LLVMStructGetTypeAtIndex;
        pub result() -> Type<'m> = LLVMGetReturnType;
        pub has_variable_arguments() -> bool = LLVMIsFunctionVarArg;
    }

    pub fn text(self) -> Vec<u8> {
        unsafe { owned(LLVMPrintTypeToString(self.0)) }
    }
}

impl<'m> Block<'m> {
    queries! {
        next() -> Option<Block<'m>> = LLVMGetNextBasicBlock;
        first() -> Option<Value<'m>> = LLVMGetFirstInstruction;
    }

    pub fn instructions(self) -> impl Iterator<Item = Value<'m>> {
        successors(self.first(), |instruction| instruction.next_instruction())
    }
}

impl<'m> Attribute<'m> {
    queries! {
        pub number() -> u64 = LLVMGetEnumAttributeValue;
        pub ty() -> Type<'m> = LLVMGetTypeAttributeValue;
        pub bounds() -> TwoWords = bridge::bounds;
    }
}
