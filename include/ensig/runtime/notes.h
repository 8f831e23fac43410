#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace ensig {

// Something that was dropped, changed or noticed in the input.
struct Note {
  std::string code;  // Stable, for programs.
  std::string text;
  int64_t count = 0;  // How many records or lines it concerns.
};

// Collects notes so that the user hears each one once, with its count.
class Notes {
 public:
  // Does nothing when `count` is 0. Past a few notes of one code, the rest share one.
  void Add(std::string_view code, std::string text, int64_t count = 1) {
    constexpr int64_t kMostOfOneCode = 6;
    if (count == 0) return;
    auto same = std::ranges::find(notes_, text, &Note::text);
    if (same == notes_.end() && std::ranges::count(notes_, code, &Note::code) >= kMostOfOneCode) {
      text = "more of the kind " + std::string(code) + ", elsewhere in the study";
      same = std::ranges::find(notes_, text, &Note::text);
    }
    if (same != notes_.end()) {
      same->count += count;
    } else {
      notes_.push_back({std::string(code), std::move(text), count});
    }
  }

  const std::vector<Note>& all() const { return notes_; }

 private:
  std::vector<Note> notes_;
};

}  // namespace ensig
