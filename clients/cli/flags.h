#pragma once

#include <CLI/CLI.hpp>
#include <string>

#include "clients/cli/invocation.h"

// Groups of flags that commands share. A flag only records what the user said: defaults and checks
// live behind the API.
namespace ensig {

void AddInput(CLI::App& app, Invocation& invocation);
// Files, and folders of them.
void AddInputs(CLI::App& app, Invocation& invocation);
void AddAtlasFlags(CLI::App& app, Invocation& invocation);
void AddComparisonFlags(CLI::App& app, Invocation& invocation);
void AddGappedFlags(CLI::App& app, Invocation& invocation);
void AddModel(CLI::App& app, Invocation& invocation);
void AddScanFlags(CLI::App& app, Invocation& invocation);
void AddVariantFlags(CLI::App& app, Invocation& invocation);
void AddSelectionFlags(CLI::App& app, Invocation& invocation);
void AddControlFlags(CLI::App& app, Invocation& invocation);
void AddFeatureFlags(CLI::App& app, Invocation& invocation);
void AddSplitFlags(CLI::App& app, Invocation& invocation);
void AddSignatureFlags(CLI::App& app, Invocation& invocation);
void AddConsensusFlags(CLI::App& app, Invocation& invocation);
void AddMotifFlag(CLI::App& app, Invocation& invocation);
void AddLearnerFlags(CLI::App& app, Invocation& invocation);
void AddTrainingFlags(CLI::App& app, Invocation& invocation);
void AddSimulationFlags(CLI::App& app, Invocation& invocation);
void AddOutputFlags(CLI::App& app, Invocation& invocation);
void AddResourceFlags(CLI::App& app, Invocation& invocation);
void AddClientFlags(CLI::App& app, Invocation& invocation);
void AddServerFlags(CLI::App& app, Invocation& invocation);
void AddHealthFlags(CLI::App& app, Invocation& invocation);
void AddShards(CLI::App& app, Invocation& invocation);
// The resource and client flags.
void AddServiceFlags(CLI::App& app, Invocation& invocation);
// --seed, --dry-run, --shard, and the output and service flags.
void AddStudyFlags(CLI::App& app, Invocation& invocation, v1::Analysis analysis);

}  // namespace ensig
