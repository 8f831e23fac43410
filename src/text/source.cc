#include "ensig/text/source.h"

#include <fcntl.h>
#include <htslib/bgzf.h>
#include <htslib/hfile.h>
#include <htslib/hts_log.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "ensig/runtime/status.h"

namespace ensig {

void CloseBgzf::operator()(BGZF* file) const {
  // After a read error bgzf_close returns early, so the error is cleared first.
  file->errcode = 0;
  bgzf_close(file);
}

absl::StatusOr<BgzfFile> OpenBgzf(const Source& source) {
  [[maybe_unused]] static const bool kQuiet = (hts_set_log_level(HTS_LOG_OFF), true);
  // Opened here because htslib would treat some paths as URLs.
  const int descriptor =
      source.path == "-" ? dup(STDIN_FILENO) : open(source.path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) {
    return BadInput("cannot read {}: {}", source.name, std::generic_category().message(errno));
  }
  hFILE* stream = hdopen(descriptor, "r");
  BgzfFile file(stream == nullptr ? nullptr : bgzf_hopen(stream, "r"));
  if (file) return file;
  stream != nullptr ? hclose_abruptly(stream) : static_cast<void>(close(descriptor));
  return BadInput("cannot read {}", source.name);
}

}  // namespace ensig
