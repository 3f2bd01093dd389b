// codegen CPU FILE.ll...: prints "FILE NANOSECONDS" (thread CPU) that LLVM's -O2 code generator takes to make an
// object. It is llc without start-up and parsing; the pass pipeline is built once, as Mesa does.
#include "thread_clock.h"

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <cstdio>
using namespace llvm;

int main(int argc, char **argv)
{
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTarget();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUAsmPrinter();
    LLVMInitializeAMDGPUAsmParser();
    TargetMachine *machine = nullptr;
    SmallString<0> object;
    raw_svector_ostream stream(object);
    legacy::PassManager passes;
    for (int i = 2; i < argc; i++) {
        LLVMContext context;
        SMDiagnostic diagnostic;
        auto module = parseIRFile(argv[i], diagnostic, context);
        if (!module) {
            diagnostic.print(argv[0], errs());
            return 1;
        }
        if (!machine) { // the first file's triple serves for all
            std::string error;
            Triple triple = module->getTargetTriple();
            machine =
                TargetRegistry::lookupTarget(triple, error)->createTargetMachine(triple, argv[1], "", {}, std::nullopt);
            machine->addPassesToEmitFile(passes, stream, nullptr, CodeGenFileType::ObjectFile);
        }
        module->setDataLayout(machine->createDataLayout());
        object.clear();
        long start = now();
        passes.run(*module);
        printf("%s %ld\n", argv[i], now() - start);
    }
}
