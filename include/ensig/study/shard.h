#pragma once

#include "absl/functional/function_ref.h"
#include "ensig/study/checkpoint.h"
#include "ensig/text/line_reader.h"
#include "ensig/text/output_file.h"

namespace ensig {

// A shard does a stretch of consecutive runs, weighed by their records.

// Sets the study's first and last units.
void ChooseUnits(Study& study);
// A shard concludes only the contrasts that lie wholly inside it, and only if there are several.
bool IsConcludedHere(const Study& study, int contrast);

// A shard file is the 8 bytes "ENSIGSHD", a v1::ShardHeader and its checkpoints. Each message
// follows its length and its XXH3-64 checksum, both 8 bytes, little-endian.
void WriteShard(const v1::StudySpec& spec, const Ledger& ledger, OutputFile& file);
// Refuses other files, damaged ones, and those of another version.
absl::StatusOr<v1::ShardHeader> ReadShardHeader(const Source& source);
absl::StatusOr<v1::ShardHeader> ReadShard(const Source& source,
                                          absl::FunctionRef<absl::Status(v1::Checkpoint)> take);

// Refuses a merge unless its shards are of this very study, each there once.
absl::Status CheckShards(const v1::StudySpec& spec);

}  // namespace ensig
