// All that differs from one LLVM to the next: a target machine that stands in for LLVM's own, the ways in which hosts
// load it, and the queries that the C API lacks.

#include "amdgcn-llvm-plugin/src/bridge.rs.h"

#include <llvm-c/Target.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Target/TargetMachine.h>
#if LLVM_VERSION_MAJOR >= 19
#include <llvm/IR/ConstantRange.h>
#endif
#if LLVM_VERSION_MAJOR >= 22
#include <llvm/CodeGen/CodeGenTargetMachineImpl.h>
#include <llvm/Plugins/PassPlugin.h>
#endif

using namespace llvm;

namespace amdgcn {
namespace {

#if LLVM_VERSION_MAJOR >= 22
using MachineBase = CodeGenTargetMachineImpl;
const Triple &as_argument(const Triple &triple) { return triple; }
#else
using MachineBase = LLVMTargetMachine;
const std::string &as_argument(const Triple &triple) { return triple.str(); }
#endif

#if LLVM_VERSION_MAJOR >= 19
constexpr auto assembly_file = CodeGenFileType::AssemblyFile, no_file = CodeGenFileType::Null;
#else
constexpr auto assembly_file = CGFT_AssemblyFile, no_file = CGFT_Null;
#endif

rust::Slice<const uint8_t> bytes(StringRef text) { return {text.bytes_begin(), text.size()}; }

// False if the module is left to LLVM's back end.
bool emit(Session &session, Module &module, const TargetMachine &machine, CodeGenFileType type, raw_ostream &out)
{
    // What a function does not say is the machine's to say, and the other way round.
    StringRef processor = machine.getTargetCPU(), features = machine.getTargetFeatureString();
    for (Function &function : module) {
        if (function.isDeclaration())
            continue;
        if (processor.empty())
            processor = function.getFnAttribute("target-cpu").getValueAsString();
        if (!features.empty() && !function.hasFnAttribute("target-features"))
            function.addFnAttr("target-features", features);
    }
    Request request{bytes(machine.getTargetTriple().str()), bytes(processor), type == assembly_file};
    Outcome outcome = compile(session, wrap(&module), request);
    StringRef output(reinterpret_cast<const char *>(outcome.bytes.data()), outcome.bytes.size());
    if (outcome.verdict == Verdict::Error)
        module.getContext().emitError(output);
    else if (type != no_file)
        out << output;
    return outcome.verdict != Verdict::Fallback;
}

// The whole code generator. Mesa keeps one for each thread, so a session is warm and has its thread to itself.
class Generator final : public ModulePass {
public:
    Generator(TargetMachine &real, raw_pwrite_stream &out, raw_pwrite_stream *debug_out, CodeGenFileType type)
        : ModulePass(id), real(real), out(out), debug_out(debug_out), type(type)
    {
    }

    StringRef getPassName() const override { return "libamdgcn"; }

    bool runOnModule(Module &module) override
    {
        if (!emit(*session, module, real, type, out))
            fall_back(module);
        return true;
    }

private:
    void fall_back(Module &module)
    {
        legacy::PassManager passes;
        passes.add(new TargetLibraryInfoWrapperPass(real.getTargetTriple()));
        if (real.addPassesToEmitFile(passes, out, debug_out, type))
            module.getContext().emitError("LLVM's back end cannot write a file of this type");
        else
            passes.run(module);
    }

    static inline char id;
    rust::Box<Session> session = new_session();
    TargetMachine &real;
    raw_pwrite_stream &out, *debug_out;
    CodeGenFileType type;
};

// LLVM does not export its own class, so this wraps it, and passes on all that the optimiser asks.
class Machine final : public MachineBase {
public:
    Machine(const Target &target, TargetMachine *real)
        : MachineBase(target, real->createDataLayout().getStringRepresentation(), real->getTargetTriple(),
                      real->getTargetCPU(), real->getTargetFeatureString(), real->Options, real->getRelocationModel(),
                      real->getCodeModel(), real->getOptLevel()),
          real(real)
    {
        setRequiresStructuredCFG(real->requiresStructuredCFG());
        initAsmInfo();
    }

    bool addPassesToEmitFile(PassManagerBase &passes, raw_pwrite_stream &out, raw_pwrite_stream *debug_out,
                             CodeGenFileType type, bool, MachineModuleInfoWrapperPass *module_info) override
    {
        // The host may have changed these since it made the machine.
        real->Options = Options;
        real->setOptLevel(getOptLevel());
        if (module_info)
            passes.add(module_info);
        passes.add(new Generator(*real, out, debug_out, type));
        return false;
    }

    const TargetSubtargetInfo *getSubtargetImpl(const Function &f) const override { return real->getSubtargetImpl(f); }
    TargetLoweringObjectFile *getObjFileLowering() const override { return real->getObjFileLowering(); }
    TargetTransformInfo getTargetTransformInfo(const Function &f) const override
    {
        return real->getTargetTransformInfo(f);
    }
    void registerPassBuilderCallbacks(PassBuilder &builder) override { real->registerPassBuilderCallbacks(builder); }
    void registerDefaultAliasAnalyses(AAManager &manager) override { real->registerDefaultAliasAnalyses(manager); }
#if LLVM_VERSION_MAJOR >= 22
    void registerEarlyDefaultAliasAnalyses(AAManager &manager) override
    {
        real->registerEarlyDefaultAliasAnalyses(manager);
    }
#elif LLVM_VERSION_MAJOR < 19
    void adjustPassManager(PassManagerBuilder &builder) override { real->adjustPassManager(builder); }
#endif
    bool isNoopAddrSpaceCast(unsigned from, unsigned to) const override { return real->isNoopAddrSpaceCast(from, to); }
    unsigned getAssumedAddrSpace(const Value *value) const override { return real->getAssumedAddrSpace(value); }
    std::pair<const Value *, unsigned> getPredicatedAddrSpace(const Value *value) const override
    {
        return real->getPredicatedAddrSpace(value);
    }

private:
    std::unique_ptr<TargetMachine> real;
};

// A target's constructor is private, so a copy of the whole target keeps LLVM's.
struct Replaced {
    Target *target, original;
} replaced[2];
size_t replaced_count;

template <class... Settings>
TargetMachine *create_machine(const Target &target, const Triple &triple, Settings... settings)
{
    const Target &original = replaced[&target != replaced[0].target].original;
    TargetMachine *real = original.createTargetMachine(as_argument(triple), settings...);
    // -stop-after and its like ask for LLVM's own passes by name.
    return TargetPassConfig::hasLimitedCodeGenPipeline() ? real : new Machine(target, real);
}

// The registry is empty if no host has used the LLVM that the plugin is linked to.
void install()
{
    if (TargetRegistry::targets().empty())
        return refuse_host(LLVM_VERSION_MAJOR);
    // The copies must be complete.
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUAsmPrinter();
    LLVMInitializeAMDGPUAsmParser();
    for (const Target &target : TargetRegistry::targets()) {
        if (StringRef(target.getName()) == "amdgcn" || StringRef(target.getName()) == "r600") {
            replaced[replaced_count] = {const_cast<Target *>(&target), target};
            TargetRegistry::RegisterTargetMachine(*replaced[replaced_count++].target, create_machine);
        }
    }
}

// When the plugin is loaded, and after `replaced` has been constructed.
[[maybe_unused]] const bool installed = (install(), true);

template <class Access> Atomicity atomicity_of(const Access &access, AtomicOrdering ordering, AtomicOrdering on_failure)
{
    SmallVector<StringRef, 16> scopes;
    access.getContext().getSyncScopeNames(scopes);
    return {bytes(scopes[access.getSyncScopeID()]), bytes(toIRString(ordering)), bytes(toIRString(on_failure))};
}

template <class Access> Atomicity atomicity_of(const Access &access)
{
    return atomicity_of(access, access.getOrdering(), access.getOrdering());
}

} // namespace

uint64_t array_length(LLVMTypeRef array) { return unwrap(array)->getArrayNumElements(); }

Promises promises(LLVMValueRef operation)
{
    Promises found{};
    const Value *value = unwrap(operation);
    if (value->getRawSubclassOptionalData() == 0)
        return found;
    if (auto *math = dyn_cast<FPMathOperator>(value)) {
        found.reassoc = math->hasAllowReassoc();
        found.nnan = math->hasNoNaNs();
        found.ninf = math->hasNoInfs();
        found.nsz = math->hasNoSignedZeros();
        found.arcp = math->hasAllowReciprocal();
        found.contract = math->hasAllowContract();
        found.afn = math->hasApproxFunc();
    } else if (auto *wrapping = dyn_cast<OverflowingBinaryOperator>(value)) {
        found.nuw = wrapping->hasNoUnsignedWrap();
        found.nsw = wrapping->hasNoSignedWrap();
    } else if (auto *division = dyn_cast<PossiblyExactOperator>(value)) {
        found.exact = division->isExact();
    } else if (auto *address = dyn_cast<GEPOperator>(value)) {
        found.inbounds = address->isInBounds();
#if LLVM_VERSION_MAJOR >= 19
        found.nuw = address->hasNoUnsignedWrap();
        found.nsw = address->hasNoUnsignedSignedWrap() && !found.inbounds;
    } else if (auto *truncation = dyn_cast<TruncInst>(value)) {
        found.nuw = truncation->hasNoUnsignedWrap();
        found.nsw = truncation->hasNoSignedWrap();
    } else if (auto *either = dyn_cast<PossiblyDisjointInst>(value)) {
        found.disjoint = either->isDisjoint();
    } else if (auto *extension = dyn_cast<PossiblyNonNegInst>(value)) {
        found.nneg = extension->hasNonNeg();
#endif
    }
    return found;
}

Atomicity atomicity(LLVMValueRef instruction)
{
    const Value *value = unwrap(instruction);
    if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(value))
        return atomicity_of(*exchange, exchange->getSuccessOrdering(), exchange->getFailureOrdering());
    if (auto *update = dyn_cast<AtomicRMWInst>(value))
        return atomicity_of(*update);
    if (auto *load = dyn_cast<LoadInst>(value))
        return atomicity_of(*load);
    if (auto *store = dyn_cast<StoreInst>(value))
        return atomicity_of(*store);
    return atomicity_of(*cast<FenceInst>(value));
}

Assembly assembly(LLVMValueRef callee)
{
    const InlineAsm *code = unwrap<InlineAsm>(callee);
    return {bytes(code->getAsmString()), bytes(code->getConstraintString()), code->hasSideEffects()};
}

TwoWords constant_bits(LLVMValueRef constant)
{
    auto *number = dyn_cast<ConstantFP>(unwrap(constant));
    APInt bits = number ? number->getValueAPF().bitcastToAPInt() : unwrap<ConstantInt>(constant)->getValue();
    return {bits.getRawData()[0], bits.getNumWords() > 1 ? bits.getRawData()[1] : 0};
}

TwoWords bounds([[maybe_unused]] LLVMAttributeRef attribute)
{
#if LLVM_VERSION_MAJOR >= 19
    const ConstantRange &range = unwrap(attribute).getRange();
    return {range.getLower().getLimitedValue(), range.getUpper().getLimitedValue()};
#else
    return {};
#endif
}

LLVMValueRef case_value(LLVMValueRef instruction, uint32_t index)
{
    return wrap((unwrap<SwitchInst>(instruction)->case_begin() + index)->getCaseValue());
}

LLVMValueRef function_metadata(LLVMValueRef function, uint32_t kind)
{
    MDNode *node = unwrap<Function>(function)->getMetadata(kind);
    return node ? wrap(MetadataAsValue::get(node->getContext(), node)) : nullptr;
}

} // namespace amdgcn

#if LLVM_VERSION_MAJOR >= 22
extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo()
{
    using namespace amdgcn;
    // This host runs its own back end where the hook declines, so it must get that back end.
    for (; replaced_count > 0; replaced_count--)
        *replaced[replaced_count - 1].target = replaced[replaced_count - 1].original;
    auto hook = [](Module &module, TargetMachine &machine, CodeGenFileType type, raw_pwrite_stream &out) {
        return machine.getTargetTriple().isAMDGPU() && emit(*new_session(), module, machine, type, out);
    };
    return {LLVM_PLUGIN_API_VERSION, "libamdgcn", AMDGCN_VERSION, [](PassBuilder &) {}, hook};
}
#endif
