#include "services/resources.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

namespace ensig {
namespace {

// This process's control group and its ancestors, under a mount point. A limit on any one holds.
// `controller` is empty for version 2.
std::vector<std::filesystem::path> Groups(const std::string& controller) {
  const std::filesystem::path mount = std::filesystem::path("/sys/fs/cgroup") / controller;
  std::vector<std::filesystem::path> groups = {mount};
  std::ifstream memberships("/proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(memberships, id, ':') &&
                                          std::getline(memberships, controllers, ':') &&
                                          std::getline(memberships, path);) {
    if (("," + controllers + ",").find("," + controller + ",") == std::string::npos) continue;
    for (const auto& part : std::filesystem::path(path).relative_path()) {
      groups.push_back(groups.back() / part);
    }
  }
  return groups;
}

}  // namespace

int AllowedThreads() {
  cpu_set_t cpus;
  int64_t threads = sched_getaffinity(0, sizeof(cpus), &cpus) == 0 ? CPU_COUNT(&cpus)
                                                                   : sysconf(_SC_NPROCESSORS_ONLN);
  int64_t quota = 0;
  int64_t period = 0;
  const auto apply = [&](bool found) {
    if (found && quota > 0 && period > 0) {
      threads = std::min(threads, (quota + period - 1) / period);
    }
  };
  for (const auto& group : Groups("")) {
    apply(!(std::ifstream(group / "cpu.max") >> quota >> period).fail());
  }
  for (const auto& group : Groups("cpu")) {
    apply(std::ifstream(group / "cpu.cfs_quota_us") >> quota &&
          std::ifstream(group / "cpu.cfs_period_us") >> period);
  }
  return static_cast<int>(threads);
}

int64_t AllowedMemory() {
  int64_t bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  for (const auto& [controller, file] :
       {std::pair("", "memory.max"), {"memory", "memory.limit_in_bytes"}}) {
    for (const auto& group : Groups(controller)) {
      if (int64_t limit = 0; std::ifstream(group / file) >> limit) bytes = std::min(bytes, limit);
    }
  }
  return bytes;
}

}  // namespace ensig
