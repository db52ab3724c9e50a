// The blocks of a function, and where the two ways from a branch meet again.
#pragma once

#include "module.hpp"

#include <map>
#include <set>

namespace spirv {

struct function {
  words parameters;
  words labels; // in the order of the module, in which a value is made before its uses
  std::map<word, std::vector<instruction>> blocks;
};

inline std::map<word, function> functions_of(const module& m) {
  std::map<word, function> found;
  function* open = nullptr;
  for (const instruction& it : m.all) {
    if (it.code == op::function || it.code == op::function_end)
      open = it.code == op::function ? &found[it[1]] : nullptr;
    else if (open && it.code == op::parameter)
      open->parameters.push_back(it[1]);
    else if (open && it.code == op::label)
      open->labels.push_back(it[0]);
    else if (open && !open->labels.empty())
      open->blocks[open->labels.back()].push_back(it);
  }
  return found;
}

class flow {
public:
  explicit flow(const function& f) {
    for (auto& [label, code] : f.blocks) {
      // A case's value that equals a label makes one way too many, which only widens `apart`.
      if (code.back().is_among(op::jump, op::select_case))
        for (word operand : code.back().operands)
          if (f.blocks.count(operand))
            next[label].push_back(operand);
      for (word to : next.emplace(label, words{end}).first->second)
        earlier[to].push_back(label);
    }
    number_from(end);
    find_meetings();
  }

  // The blocks that can run after this one, before all ways from it have met.
  std::set<word> apart(word branch) const {
    word last = meeting.count(branch) ? meeting.at(branch) : end;
    std::set<word> found;
    for (words due = next.at(branch); !due.empty();) {
      word label = due.back();
      due.pop_back();
      if (label != last && label != end && found.insert(label).second)
        due.insert(due.end(), next.at(label).begin(), next.at(label).end());
    }
    return found;
  }

private:
  static constexpr word end = 0;
  std::map<word, words> next, earlier;
  words order; // Each block comes before the one from which a search from the end found it.
  std::map<word, size_t> rank;
  std::map<word, word> meeting = {{end, end}}; // the immediate post-dominators

  void number_from(word label) {
    rank[label];
    for (word other : earlier[label])
      if (!rank.count(other))
        number_from(other);
    rank[label] = order.size();
    order.push_back(label);
  }

  word common(word one, word other) {
    while (one != other) {
      word& further = rank[one] < rank[other] ? one : other;
      further = meeting[further];
    }
    return one;
  }

  void find_meetings() {
    for (std::map<word, word> before; before != meeting;) {
      before = meeting;
      for (auto label = order.rbegin() + 1; label != order.rend(); ++label) {
        words known;
        std::copy_if(next[*label].begin(), next[*label].end(), std::back_inserter(known),
                     [&](word to) { return meeting.count(to); });
        word found = known.front();
        for (word to : known)
          found = common(found, to);
        meeting[*label] = found;
      }
    }
  }
};

} // namespace spirv
