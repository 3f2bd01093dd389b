// The functions that src/bridge.rs declares and documents. The bridge is compiled once, so no LLVM header comes in here.
#pragma once

#include <cstdint>

struct LLVMOpaqueAttributeRef;
struct LLVMOpaqueModule;
struct LLVMOpaqueType;
struct LLVMOpaqueValue;

namespace amdgcn {

struct Assembly;
struct Atomicity;
struct Promises;
struct TwoWords;

uint64_t array_length(LLVMOpaqueType *array);
Promises promises(LLVMOpaqueValue *operation);
Atomicity atomicity(LLVMOpaqueValue *instruction);
Assembly assembly(LLVMOpaqueValue *callee);
TwoWords constant_bits(LLVMOpaqueValue *constant);
TwoWords bounds(LLVMOpaqueAttributeRef *attribute);
LLVMOpaqueValue *case_value(LLVMOpaqueValue *instruction, uint32_t index);
LLVMOpaqueValue *function_metadata(LLVMOpaqueValue *function, uint32_t kind);

} // namespace amdgcn
