#include "clients/cli/flags.h"
#include "clients/cli/section.h"

// The flags of the commands that apply a model.
namespace ensig {

void AddModel(CLI::App& app, Invocation& invocation) {
  app.add_option_function<std::string>(
         "MODEL", [&](const std::string& path) { invocation.models.push_back(FileAt(path)); },
         "A study's model.ensig")
      ->type_name("")
      ->required();
}

void AddScanFlags(CLI::App& app, Invocation& invocation) {
  ScanOptions& scan = invocation.scan;
  Section where(app, "Windows");
  where
      .Value<std::string>(
          "--genome", "FASTA", "What to scan",
          [&](const auto& path) { *invocation.spec.mutable_genome() = FileAt(path); })
      ->required();
  where.Value<std::string>(
      "--regions", "BED", "Only the windows inside these",
      [&](const auto& path) { *scan.request.mutable_regions() = FileAt(path); });
  where.Flag("--skip-missing", "Drop regions on sequences that the genome lacks",
             [&] { scan.request.set_skip_missing(true); });
  where.Flag("--partial-genome", "Drop regions past the ends of a genome that is cut short",
             [&] { scan.request.set_partial_genome(true); });
  where.Value<int>("--window", "N", "Default: the model's median training length",
                   [&](int n) { scan.request.set_window(n); });
  where.Value<int>("--step", "N", "Default 50", [&](int n) { scan.request.set_step(n); });
  Section output(app, "Output (by default bedGraph, a row for the middle step of each window)");
  output
      .Flag("--whole-windows", "Give each row its window's full extent",
            [&] { scan.whole_windows = true; })
      ->excludes(output.Value<std::string>("--bigwig", "FILE", "Write the track here instead",
                                           [&](const auto& path) { scan.bigwig = path; }));
  CLI::Option* candidates = output.Value<std::string>(
      "--candidates", "BED", "Also write the merged windows above a threshold",
      [&](const auto& path) { scan.candidates = path; });
  output
      .Value<double>("--false-positive-rate", "P",
                     "The share of held-out controls above it (default 0.01)",
                     [&](double rate) { scan.request.set_false_positive_rate(rate); })
      ->needs(candidates);
  output
      .Value<double>("--threshold", "SCORE", "Or the threshold itself",
                     [&](double score) { scan.request.set_threshold(score); })
      ->needs(candidates);
  output.Flag("--overwrite", "Replace those files", [&] { invocation.overwrite = true; });
}

void AddVariantFlags(CLI::App& app, Invocation& invocation) {
  const auto set = [&](const std::vector<std::string>& paths) {
    std::ranges::transform(paths, std::back_inserter(invocation.models), FileAt);
    invocation.variants = invocation.models.back();
    invocation.models.pop_back();
  };
  app.add_option_function<std::vector<std::string>>(
         "FILES", set, "One or more models, then a VCF or a table of variants")
      ->type_name("")
      ->expected(2, -1)
      ->required();
  Section(app, "Options")
      .Value<std::string>(
          "--genome", "FASTA", "The variants' assembly",
          [&](const auto& path) { *invocation.spec.mutable_genome() = FileAt(path); })
      ->required();
}

}  // namespace ensig
