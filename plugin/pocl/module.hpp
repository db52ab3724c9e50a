// A SPIR-V module as a list of instructions. The numbers are those of Khronos's specification.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

namespace spirv {

using word = uint32_t;
using words = std::vector<word>;

namespace op {
enum : word {
  undefined = 1,
  source = 3,
  extended = 12,
  entry_point = 15,
  void_type = 19,
  integer_type = 21,
  pointer_type = 32,
  function_type = 33,
  last_type = 38,
  constant = 43,
  function = 54,
  parameter = 55,
  function_end = 56,
  call = 57,
  variable = 59,
  load = 61,
  store = 62,
  copy_sized = 64,
  first_chain = 65,
  last_chain = 70,
  decorate = 71,
  first_composite = 77,
  shuffle = 79,
  extract = 81,
  insert = 82,
  last_composite = 84,
  first_arithmetic = 109,
  to_integer = 117,
  to_pointer = 120,
  to_generic = 121,
  bitcast = 124,
  last_arithmetic = 205,
  barrier = 224,
  phi = 245,
  label = 248,
  jump = 249,
  branch = 250,
  select_case = 251,
  leave = 253,
  expect = 5631,
};
} // namespace op

struct instruction {
  word code;
  words operands;

  word operator[](size_t index) const { return index < operands.size() ? operands[index] : 0; }
  bool is_among(word first, word last) const { return first <= code && code <= last; }
  std::string text_at(size_t index) const {
    auto* start = reinterpret_cast<const char*>(operands.data() + index);
    return {start, strnlen(start, (operands.size() - index) * sizeof(word))};
  }
};

inline words encoded(const std::string& text) {
  words result(text.size() / sizeof(word) + 1);
  std::memcpy(result.data(), text.data(), text.size());
  return result;
}

struct module {
  words header;
  std::vector<instruction> all;

  // It is empty if the bytes are no module.
  module(const void* bytes, size_t size) {
    words raw(size / sizeof(word));
    std::memcpy(raw.data(), bytes, raw.size() * sizeof(word));
    if (raw.size() < 5 || raw[0] != 0x07230203)
      return;
    header.assign(&raw[0], &raw[0] + 5);
    for (size_t at = 5, length; at < raw.size(); at += length) {
      length = raw[at] >> 16;
      if (length == 0 || length > raw.size() - at) {
        all.clear();
        return;
      }
      all.push_back({raw[at] & 0xffff, words(&raw[at] + 1, &raw[at] + length)});
    }
  }

  word new_id() { return header[3]++; }

  void insert_before_first(word code, instruction added) {
    auto has_code = [&](const instruction& it) { return it.code == code; };
    all.insert(std::find_if(all.begin(), all.end(), has_code), std::move(added));
  }

  // Declares the type unless the module has it.
  word type(word code, words operands) {
    for (const instruction& it : all)
      if (it.code == code && words(it.operands.begin() + 1, it.operands.end()) == operands)
        return it[0];
    operands.insert(operands.begin(), new_id());
    insert_before_first(op::function, {code, operands});
    return operands[0];
  }

  words binary() const {
    words raw = header;
    for (const instruction& it : all) {
      raw.push_back(word(it.operands.size() + 1) << 16 | it.code);
      raw.insert(raw.end(), it.operands.begin(), it.operands.end());
    }
    return raw;
  }
};

} // namespace spirv
