// Lets kernels on the CPU call the host's own code.
#pragma once

// AdaptiveCpp copies into a kernel each function that it can see, and cannot compile a call through
// a pointer. So `name` is only declared, the assembler ties it to this definition, and the program
// exports it.
#define CUPORT_HOST_CALL(Result, name, ...)                                                        \
  asm(".weak " #name "\n.set " #name ", " #name "_on_host");                                       \
  [[gnu::used]] static Result name##_on_host(__VA_ARGS__) asm(#name "_on_host");                   \
  static Result name##_on_host(__VA_ARGS__)
