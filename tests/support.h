#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <numeric>
#include <string>

#include "ensig/runtime/random.h"
#include "ensig/sampling/sample.h"
#include "ensig/text/line_reader.h"
#include "hwy/targets.h"

namespace ensig {

// Checks a property on 100 generated cases, the same ones each time.
template <typename Property>
void CheckProperty(Property property) {
  rc::detail::TestParams params;
  params.seed = 1;
  const auto result =
      rc::detail::checkTestable(std::move(property), rc::detail::TestMetadata(), params);
  if (result.template is<rc::detail::SuccessResult>()) return;
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  ADD_FAILURE() << message.str();
}

// Runs a test once for each instruction set that this processor and this build share.
template <typename Test>
void OnEveryTarget(Test test) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    test();
  }
  hwy::SetSupportedTargetsForTest(0);
}

inline std::string AnyText(const std::string& letters) {
  return *rc::gen::scale(3, rc::gen::container<std::string>(rc::gen::elementOf(letters)));
}

inline Random AnyRandom() { return {*rc::gen::arbitrary<uint32_t>(), Stream::kSimulation}; }

inline std::string RandomDna(int64_t length, Random& random) {
  std::string bases(length, 0);
  for (char& base : bases) base = "ACGT"[random.Below(4)];
  return bases;
}

inline std::vector<int32_t> Iota(int64_t count) {
  std::vector<int32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

inline Sample UngroupedSample(int64_t positives, int64_t controls) {
  return {Iota(positives + controls), Iota(positives + controls), positives};
}

class TemporaryFile {
 public:
  explicit TemporaryFile(const std::string& content) {
    static int count = 0;
    path_ =
        std::filesystem::temp_directory_path() / fmt::format("ensig-test-{}-{}", getpid(), ++count);
    std::ofstream(path_, std::ios::binary) << content;
  }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() { unlink(path_.c_str()); }

  Source source() const { return {path_, "input"}; }

 private:
  std::string path_;
};

}  // namespace ensig
