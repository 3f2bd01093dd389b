//! Runs programs without a GPU: IR in the interpreter, machine code in the emulator.
