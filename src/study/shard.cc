#include "ensig/study/shard.h"

#include <xxhash.h>

#include <bit>
#include <fstream>

#include "ensig/genome/selection.h"
#include "ensig/runtime/limits.h"
#include "ensig/study/request_files.h"
#include "fmt/format.h"

namespace ensig {
namespace {

constexpr std::string_view kMagic = "ENSIGSHD";

struct Frame {
  uint64_t length = 0;
  uint64_t checksum = 0;
};
using FrameBytes = std::array<char, sizeof(Frame)>;

// The first unit after this many of the shards.
int64_t Boundary(const Study& study, int64_t shards) {
  constexpr int64_t kOverhead = 200;  // Of a run, in records.
  const auto cost = [](const Contrast& contrast) { return contrast.sample.size() + kOverhead; };
  const int64_t runs = study.validation.runs;
  int64_t total = 0;
  for (const Contrast& contrast : study.contrasts) total += cost(contrast) * runs;
  int64_t left = total * shards / study.spec.shard().count();
  int64_t before = 0;
  for (const Contrast& contrast : study.contrasts) {
    const int64_t taken = std::min(runs, left / cost(contrast));
    before += taken;
    if (taken < runs) break;
    left -= taken * cost(contrast);
  }
  return before * std::ssize(study.methods);
}

void WriteMessage(const google::protobuf::Message& message, OutputFile& file) {
  const std::string bytes = message.SerializeAsString();
  const auto frame =
      std::bit_cast<FrameBytes>(Frame{bytes.size(), XXH3_64bits(bytes.data(), bytes.size())});
  file.Write({frame.data(), frame.size()});
  file.Write(bytes);
}

class ShardReader {
 public:
  explicit ShardReader(const Source& source)
      : source_(source), file_(source.path, std::ios::binary) {}

  absl::StatusOr<v1::ShardHeader> Header() {
    std::error_code error;
    size_ = std::filesystem::file_size(source_.path, error);
    if (error)
      return BadInput("cannot read {}: {}; has that shard finished?", source_.name,
                      error.message());
    std::string magic(kMagic.size(), 0);
    if (!file_.read(magic.data(), std::ssize(magic)) || magic != kMagic) {
      return BadInput("{}: expected the shard.pb of a study with --shard, but found something else",
                      source_.name);
    }
    v1::ShardHeader header;
    ENSIG_RETURN_IF_ERROR(Next(header));
    if (header.version() == ENSIG_VERSION) return header;
    return BadInput("{} was made by ensig {}, and this is {}", source_.name,
                    Quoted(header.version()), ENSIG_VERSION);
  }

  absl::Status Next(google::protobuf::Message& message) {
    FrameBytes start{};
    file_.read(start.data(), start.size());
    const auto frame = std::bit_cast<Frame>(start);
    std::string bytes(std::min(frame.length, size_), 0);
    const bool is_sound = file_.read(bytes.data(), std::ssize(bytes)) &&
                          XXH3_64bits(bytes.data(), bytes.size()) == frame.checksum &&
                          message.ParseFromString(bytes);
    return is_sound ? absl::OkStatus()
                    : BadInput("{} is damaged or cut off; run that shard again", source_.name);
  }

 private:
  const Source& source_;
  std::ifstream file_;
  uint64_t size_ = 0;
};

}  // namespace

void ChooseUnits(Study& study) {
  const bool is_shard = study.spec.has_shard();
  study.first_unit = is_shard ? Boundary(study, study.spec.shard().index() - 1) : 0;
  study.end_unit = is_shard ? Boundary(study, study.spec.shard().index()) : study.units();
}

bool IsConcludedHere(const Study& study, int contrast) {
  return !study.spec.has_shard() ||
         (study.contrasts.size() > 1 && IndexOf(study, {contrast}) >= study.first_unit &&
          IndexOf(study, {contrast + 1}) <= study.end_unit);
}

void WriteShard(const v1::StudySpec& spec, const Ledger& ledger, OutputFile& file) {
  const std::vector<CheckpointPointer> checkpoints = ledger.All();
  v1::ShardHeader header;
  header.set_version(ENSIG_VERSION);
  *header.mutable_spec() = WithoutPaths(spec);
  header.set_checkpoints(std::ssize(checkpoints));
  file.Write(kMagic);
  WriteMessage(header, file);
  for (const CheckpointPointer& checkpoint : checkpoints) WriteMessage(*checkpoint, file);
}

absl::StatusOr<v1::ShardHeader> ReadShardHeader(const Source& source) {
  return ShardReader(source).Header();
}

absl::StatusOr<v1::ShardHeader> ReadShard(const Source& source,
                                          absl::FunctionRef<absl::Status(v1::Checkpoint)> take) {
  ShardReader reader(source);
  ENSIG_ASSIGN_OR_RETURN(v1::ShardHeader header, reader.Header());
  for (int64_t count = 0; count < header.checkpoints(); ++count) {
    v1::Checkpoint checkpoint;
    ENSIG_RETURN_IF_ERROR(reader.Next(checkpoint));
    ENSIG_RETURN_IF_ERROR(take(std::move(checkpoint)));
  }
  return header;
}

absl::Status CheckShards(const v1::StudySpec& spec) {
  std::vector<const v1::File*> found;
  for (const v1::File& file : spec.shards()) {
    ENSIG_ASSIGN_OR_RETURN(const v1::ShardHeader header, ReadShardHeader(SourceOf(file)));
    const v1::Shard& shard = header.spec().shard();
    if (found.empty()) found.resize(std::clamp(shard.count(), 1, kMaxShards));
    if (!IsSameStudy(header.spec(), spec)) {
      return BadInput("{} is a shard of another study: its options or its inputs differ",
                      file.name());
    }
    if (shard.count() != std::ssize(found) || shard.index() < 1 || shard.index() > shard.count()) {
      return BadInput("{} is shard {} of {}, but {} is one of {}", file.name(), shard.index(),
                      shard.count(), spec.shards(0).name(), found.size());
    }
    if (const v1::File* twin = std::exchange(found[shard.index() - 1], &file)) {
      return BadInput("{} and {} are both shard {}", twin->name(), file.name(), shard.index());
    }
  }
  std::vector<size_t> missing;
  for (size_t at = 0; at < found.size(); ++at) {
    if (found[at] == nullptr) missing.push_back(at + 1);
  }
  return missing.empty() ? absl::OkStatus()
                         : BadInput("of {} shards, these are missing: {}", found.size(),
                                    fmt::join(missing, ", "));
}

}  // namespace ensig
