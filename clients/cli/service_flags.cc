#include "clients/cli/flags.h"
#include "clients/cli/section.h"
#include "ensig/report/folder.h"

// The flags that say where and how work runs.

namespace ensig {
namespace {

CLI::Option* Size(Section& flags, const std::string& name, const std::string& help,
                  const std::function<void(const int64_t&)>& set) {
  return flags.Value<int64_t>(name, "SIZE", help, set)
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/false).description(""));
}

void AddOffers(Section& flags, const std::string& name, const std::string& help,
               ServerOptions::Offers& offers) {
  flags.Each(name, "NAME=FILE", help, [&offers, name](const std::string& offer) {
    const size_t equals = offer.find('=');
    if (equals == 0 || equals == std::string::npos ||
        !offers.emplace(PlainText(offer.substr(0, equals)), offer.substr(equals + 1)).second) {
      throw CLI::ValidationError(name + " takes NAME=FILE, with each name once");
    }
  });
}

}  // namespace

void AddOutputFlags(CLI::App& app, Invocation& invocation) {
  Section flags(app, "Running");
  flags.Into("-o,--out", "DIR", "The folder for the results", invocation.out);
  flags.Flag("--overwrite", "Replace another study's results there",
             [&] { invocation.overwrite = true; });
  flags.Flag("-q,--quiet", "Show no progress", [&] { invocation.quiet = true; });
}

void AddResourceFlags(CLI::App& app, Invocation& invocation) {
  Section flags(app, "Running");
  flags.Value<int>("--threads", "N", "Cores to use (default: all that are allowed)",
                   [&](int n) { invocation.service.threads = n; });
  Size(flags, "--memory", "Memory to use, such as 8G (default: all that is allowed)",
       [&](int64_t bytes) { invocation.service.memory_bytes = bytes; });
}

void AddClientFlags(CLI::App& app, Invocation& invocation) {
  ClientOptions& client = invocation.client;
  Section flags(app, "On a server");
  flags.Into("--server", "HOST:PORT", "Work there, with its cores and memory", client.server);
  flags.Into("--token-file", "FILE", "Your bearer token (default: the variable ENSIG_TOKEN)",
             client.token_file);
  flags.Into("--tls-ca", "PEM", "The server's certificate authority (default: the system's)",
             client.tls_ca);
  flags.Into("--tls-cert", "PEM", "Your client certificate", client.tls_certificate);
  flags.Into("--tls-key", "PEM", "Its key", client.tls_key);
  flags.Flag("--plaintext", "Use no TLS, though the server is not on loopback",
             [&] { client.plaintext = true; });
  flags.Into("--reconnect", "SECONDS", "How long a study waits for a lost server (default 120)",
             client.reconnect_seconds);
}

void AddServiceFlags(CLI::App& app, Invocation& invocation) {
  AddResourceFlags(app, invocation);
  AddClientFlags(app, invocation);
}

void AddStudyFlags(CLI::App& app, Invocation& invocation, v1::Analysis analysis) {
  invocation.spec.set_analysis(analysis);
  AddOutputFlags(app, invocation);
  Section flags(app, "Running");
  flags.Value<uint32_t>("--seed", "N", "For every random choice (default 1)",
                        [&](uint32_t seed) { invocation.spec.set_seed(seed); });
  flags.Flag("--dry-run", "Only check the inputs and estimate the cost",
             [&] { invocation.spec.set_dry_run(true); });
  flags.Value<std::string>(
      "--shard", "I/N", "Do only the Ith of N shares, for `ensig merge`",
      [&](const std::string& text) {
        int index = 0;
        int count = 0;
        char slash = 0;
        std::istringstream words(text);
        if (!(words >> index >> slash >> count) || slash != '/' || !words.eof())
          throw CLI::ValidationError("--shard takes I/N, such as 1/8");
        invocation.spec.mutable_shard()->set_index(index);
        invocation.spec.mutable_shard()->set_count(count);
      });
  AddServiceFlags(app, invocation);
}

void AddShards(CLI::App& app, Invocation& invocation) {
  const auto add = [&](const std::vector<std::string>& folders) {
    for (const std::filesystem::path folder : folders) {
      *invocation.spec.add_shards() =
          FileAt(folder.filename() == kShardFile ? folder : folder / kShardFile);
    }
  };
  app.add_option_function<std::vector<std::string>>("SHARD", add, "The --out folder of each shard")
      ->type_name("")
      ->required();
}

void AddServerFlags(CLI::App& app, Invocation& invocation) {
  ServerOptions& options = invocation.service;
  Section flags(app, "Serving");
  flags.Into("--listen", "HOST:PORT", "Default 127.0.0.1:7464; port 0 picks a free one",
             options.listen);
  flags.Into("--state", "DIR", "Where studies and uploads are kept (default: a temporary folder)",
             options.state);
  flags.Into("--grace", "SECONDS", "How long SIGTERM waits for running work (default 10)",
             options.grace_seconds);
  flags.Flag("--stop-with-input", "Stop when standard input closes",
             [&] { invocation.stop_with_input = true; });
  AddOffers(flags, "--genome", "Offer this genome to all callers", options.genomes);
  AddOffers(flags, "--model", "Offer this model to all callers", options.models);
  flags.Into("--data-root", "DIR", "Let all callers name the files under this folder",
             options.data_root);

  Section access(app, "Access (needed on any address but loopback)");
  access.Into("--tls-cert", "PEM", "The server's certificate chain", options.tls_certificate);
  access.Into("--tls-key", "PEM", "Its key", options.tls_key);
  access.Into("--tokens", "FILE", "A caller's name and bearer token on each line", options.tokens);
  access.Into("--client-ca", "PEM", "Accept its certificates, by their common names",
              options.client_ca);
  access.Flag("--behind-proxy", "A proxy provides TLS and, without --tokens, sets x-forwarded-user",
              [&] { options.behind_proxy = true; });

  Section limits(app, "Limits for each caller");
  Size(limits, "--max-upload", "Of one file (default 32G)",
       [&](int64_t bytes) { options.limits.upload_bytes = bytes; });
  Size(limits, "--max-decompressed", "Of one file (default 128G)",
       [&](int64_t bytes) { options.limits.decompressed_bytes = bytes; });
  Size(limits, "--quota", "Of uploads and results (default 256G)",
       [&](int64_t bytes) { options.limits.quota_bytes = bytes; });
  limits.Into("--max-studies", "N", "Unfinished studies (default 256)", options.limits.studies);
  limits.Into("--max-calls", "N", "Open calls and streams (default 256)", options.limits.calls);
  limits.Into("--stall-timeout", "SECONDS", "How long a stream waits for its client (default 600)",
              options.limits.stall_seconds);

  Section http(app, "Monitoring");
  http.Into("--http", "HOST:PORT", "Serve /metrics, /healthz, /readyz and /service-info",
            options.http);
  http.Into("--service-id", "ID", "For service-info", options.service_id);
  http.Into("--organization", "NAME", "For service-info", options.organization);
  http.Into("--organization-url", "URL", "For service-info", options.organization_url);
}

void AddHealthFlags(CLI::App& app, Invocation& invocation) {
  Section(app, "Options")
      .Into("--http", "HOST:PORT", "As the server was given it", invocation.service.http)
      ->required();
}

}  // namespace ensig
