#include "ensig/text/seekable_text.h"

#include <htslib/bgzf.h>
#include <htslib/hts.h>
#include <htslib/hts_endian.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <vector>

namespace ensig {
namespace {

bool IsRegularFile(const std::string& path) {
  std::error_code ignored;
  return path != "-" && std::filesystem::is_regular_file(path, ignored);
}

class PlainFile final : public SeekableText {
 public:
  explicit PlainFile(const std::string& path) {
    file_.rdbuf()->pubsetbuf(nullptr, 0);
    file_.open(path, std::ios::binary);
  }

  std::optional<std::string> Read(int64_t offset, int64_t count) override {
    std::string text(count, 0);
    file_.clear();
    text.resize(file_.seekg(offset).read(text.data(), count).gcount());
    return file_.good() || file_.eof() ? std::optional(std::move(text)) : std::nullopt;
  }

 private:
  std::ifstream file_;
};

// Where a bgzip block starts, in the file and in the text.
struct Mark {
  int64_t file = 0;
  int64_t text = 0;
};

// A .gzi file holds a count, and then the mark of each block but the first, all in 64 bits. It is
// read here because htslib's bgzf_useek aborts on one that is out of date. Empty if it is unsound.
std::vector<Mark> ReadMarks(const std::string& path) {
  constexpr int64_t kMaxMarks = 10'000'000;
  constexpr int64_t kMaxFileBytes = int64_t{1} << 47;
  if (!IsRegularFile(path)) return {};
  std::ifstream index(path, std::ios::binary);
  const auto next = [&] {
    std::array<uint8_t, 8> bytes{};
    index.read(reinterpret_cast<char*>(bytes.data()), bytes.size());
    return le_to_i64(bytes.data());
  };
  const int64_t count = next();
  if (!index || count < 0 || count > kMaxMarks) return {};
  std::vector<Mark> marks(1);
  while (std::ssize(marks) <= count) {
    const Mark mark{next(), next()};
    const Mark last = marks.back();
    if (!index || mark.file <= last.file || mark.file >= kMaxFileBytes || mark.text < last.text ||
        mark.text > last.text + BGZF_MAX_BLOCK_SIZE) {
      return {};
    }
    marks.push_back(mark);
  }
  return marks;
}

class BgzipFile final : public SeekableText {
 public:
  BgzipFile(BgzfFile file, std::vector<Mark> marks)
      : file_(std::move(file)), marks_(std::move(marks)), was_read_(marks_.size()) {}

  std::optional<std::string> Read(int64_t offset, int64_t count) override {
    std::string text;
    while (std::ssize(text) < count) {
      const int64_t at = offset + std::ssize(text);
      const int64_t number =
          std::ranges::upper_bound(marks_, at, {}, &Mark::text) - marks_.begin() - 1;
      Block& block = recent_[number % recent_.size()];
      if (block.number != number && !Load(number, block)) return std::nullopt;
      if (at >= marks_[number].text + std::ssize(block.text)) break;
      text.append(block.text, at - marks_[number].text, count - text.size());
    }
    return text;
  }

  double repeated_share() const override {
    return static_cast<double>(repeats_) / static_cast<double>(marks_.size());
  }

 private:
  struct Block {
    int64_t number = -1;
    std::string text;
  };

  bool Load(int64_t number, Block& block) {
    const bool is_last = number + 1 == std::ssize(marks_);
    const int64_t size =
        is_last ? BGZF_MAX_BLOCK_SIZE + 1 : marks_[number + 1].text - marks_[number].text;
    block.number = -1;
    block.text.resize(size);
    if (bgzf_seek(file_.get(), marks_[number].file << 16, SEEK_SET) != 0) return false;
    const ssize_t count = bgzf_read(file_.get(), block.text.data(), size);
    if (count < 0 || (count < size) != is_last || file_->block_offset != 0) return false;
    block.text.resize(count);
    block.number = number;
    repeats_ += was_read_[number] ? 1 : 0;
    was_read_[number] = true;
    return true;
  }

  BgzfFile file_;
  std::vector<Mark> marks_;
  std::array<Block, 32> recent_;
  std::vector<bool> was_read_;
  int64_t repeats_ = 0;
};

}  // namespace

std::unique_ptr<SeekableText> SeekableText::Open(const Source& source) {
  if (!IsRegularFile(source.path)) return nullptr;
  absl::StatusOr<BgzfFile> file = OpenBgzf(source);
  if (!file.ok()) return nullptr;
  const int compression = bgzf_compression(file->get());
  if (compression == no_compression) return std::make_unique<PlainFile>(source.path);
  if (compression != bgzf || bgzf_check_EOF(file->get()) != 1) return nullptr;
  std::vector<Mark> marks = ReadMarks(source.path + ".gzi");
  if (marks.empty()) return nullptr;
  return std::make_unique<BgzipFile>(*std::move(file), std::move(marks));
}

}  // namespace ensig
