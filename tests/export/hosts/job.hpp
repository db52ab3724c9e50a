// Reads launches from standard input, and prints their buffers. A launch is
//   FILE ENTRY GRID_X GRID_Y GRID_Z BLOCK_X BLOCK_Y BLOCK_Z COUNT
// and then COUNT arguments, each `value|buffer|shared|null SLOT HEX`.
#pragma once
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <iterator>
#include <string>
#include <vector>

#define CHECK(call) \
  if (int status = (call)) std::fprintf(stderr, "%s gives %d\n", #call, status), std::exit(1)

struct Argument {
  std::string kind;
  unsigned slot;
  std::vector<unsigned char> bytes;
};

struct Job {
  std::string code, entry;
  unsigned grid[3], block[3];
  std::vector<Argument> arguments;

  bool read() {
    std::string file, hex;
    size_t count;
    if (!(std::cin >> file >> entry)) return false;
    std::ifstream in(file, std::ios::binary);
    code.assign(std::istreambuf_iterator<char>(in), {});
    for (unsigned& size : grid) std::cin >> size;
    for (unsigned& size : block) std::cin >> size;
    std::cin >> count;
    arguments.assign(count, {});
    for (Argument& argument : arguments) {
      std::cin >> argument.kind >> argument.slot >> hex;
      for (size_t at = 0; at + 1 < hex.size(); at += 2)
        argument.bytes.push_back(std::stoi(hex.substr(at, 2), nullptr, 16));
    }
    return true;
  }

  void print() const {
    for (const Argument& argument : arguments) {
      if (argument.kind != "buffer") continue;
      for (unsigned char byte : argument.bytes) std::printf("%02x", byte);
      std::printf(" ");
    }
    std::printf("\n");
    std::fflush(stdout);
  }
};
