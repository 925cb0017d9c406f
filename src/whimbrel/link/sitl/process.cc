#include "whimbrel/link/sitl/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "whimbrel/core/error.h"

namespace whimbrel::sitl {
namespace {

constexpr int kFirstPx4Port = 4560;

// A fresh ArduPilot arms only once its accelerometers look calibrated, which its JSON back end sees to.
// Its logs are off because they would be deleted unread, and the ports that it opens unasked are closed.
std::vector<std::string> prepare_ardupilot(const fs::path& program, const fs::path& folder,
                                           const Setup& setup, const Process::Ports& ports) {
  write_file(folder / "defaults.parm", parameters_for(setup) + "LOG_BACKEND_TYPE 0\n", false);
  return {program,
          "--wipe",
          "--model=JSON:127.0.0.1",
          "--defaults=defaults.parm",
          fmt::format("--home={},{},{},0", kHomeLatitudeDeg, kHomeLongitudeDeg, kHomeAltitudeM),
          fmt::format("--sim-port-out={}", ports.physics),
          fmt::format("--serial0=udpclient:127.0.0.1:{}", ports.mavlink),
          "--serial1=none",
          "--serial2=none"};
}

// PX4's start-up script looks for its parts on the PATH, so ours can stand in for two of them.
std::vector<std::string> prepare_px4(const fs::path& program, const fs::path& folder, const Setup& setup,
                                     const Process::Ports& ports) {
  const int instance = ports.physics - kFirstPx4Port;
  write_file(folder / "px4-rc.params", parameters_for(setup) + "param set SDLOG_MODE -1\n", false);
  write_file(folder / "px4-rc.mavlink",
             fmt::format("mavlink start -x -u {} -r 4000000 -f -o {}\n", 14580 + instance, ports.mavlink),
             false);
  const char* path = std::getenv("PATH");
  return {"/usr/bin/env",
          fmt::format("PATH={}:{}", folder.string(), path == nullptr ? "/usr/bin:/bin" : path),
          "PX4_SIM_MODEL=iris",
          program,
          "-d",
          "-i",
          std::to_string(instance),
          "-s",
          "etc/init.d-posix/rcS",
          program.parent_path().parent_path() / "etc"};
}

}  // namespace

std::string parameters_for(const Setup& setup) {
  if (setup.autopilot == Autopilot::kPx4) {
    // Heights must not jump when the rangefinder passes over a roof. There is no radio control to lose.
    return fmt::format(
        "param set MPC_THR_HOVER {:.4f}\nparam set EKF2_RNG_AID 0\nparam set COM_RCL_EXCEPT 7\n"
        "param set NAV_RCL_ACT 0\nparam set EKF2_MULTI_IMU 1\nparam set EKF2_MULTI_MAG 1\n",
        setup.hover_thrust);
  }
  // ArduPilot adds thrust for the thinner air at its home, which our rotors do not feel.
  constexpr double kAirDensityRatio = 0.954;
  std::string text = fmt::format("FRAME_CLASS 1\nFRAME_TYPE 1\nGUID_OPTIONS 8\nMOT_THST_HOVER {:.4f}\n",
                                 setup.hover_thrust * kAirDensityRatio);
  if (setup.max_range_m > 0) {
    text +=
        fmt::format("RNGFND1_TYPE 100\nRNGFND1_MIN_CM 1\nRNGFND1_MAX_CM {:.0f}\n", 100 * setup.max_range_m);
  }
  return text;
}

Process::Process(const fs::path& program, const Setup& setup, const Ports& ports) {
  const bool px4 = setup.autopilot == Autopilot::kPx4;
  if (!fs::is_regular_file(program) || ::access(program.c_str(), X_OK) != 0) {
    throw InputError("'{}' is not a program; name the software-in-the-loop build, {}", program.string(),
                     px4 ? "build/px4_sitl_default/bin/px4" : "build/sitl/bin/arducopter");
  }
  const fs::path binary = fs::canonical(program);
  if (px4 && !fs::exists(binary.parent_path().parent_path() / "etc/init.d-posix/rcS")) {
    throw InputError("{} has no ../etc/init.d-posix/rcS beside it; name px4 in its build folder",
                     binary.string());
  }
  if (px4 && (ports.physics < kFirstPx4Port || ports.physics >= kFirstPx4Port + 250)) {
    throw InputError("PX4 cannot use port {}; give a --port from 4560 to 4809", ports.physics);
  }
  std::string folder = fs::temp_directory_path() / "whimbrel-autopilot-XXXXXX";
  if (::mkdtemp(folder.data()) == nullptr) throw JobError("cannot make {}: {}", folder, std::strerror(errno));
  folder_ = folder;
  start(px4 ? prepare_px4(binary, folder_, setup, ports) : prepare_ardupilot(binary, folder_, setup, ports));
}

// In a process group of its own it is spared the user's Ctrl-C, and so can still land.
void Process::start(const std::vector<std::string>& arguments) {
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (const std::string& argument : arguments) argv.push_back(const_cast<char*>(argument.c_str()));
  argv.push_back(nullptr);
  id_ = ::fork();
  if (id_ < 0) throw JobError("cannot start the autopilot: {}", std::strerror(errno));
  if (id_ > 0) return;
  ::setpgid(0, 0);
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::chdir(folder_.c_str()) == 0) {
    ::dup2(::open("/dev/null", O_RDONLY), STDIN_FILENO);
    ::dup2(::creat("output.txt", 0600), STDOUT_FILENO);
    ::dup2(STDOUT_FILENO, STDERR_FILENO);
    ::closefrom(STDERR_FILENO + 1);
    ::execv(argv[0], argv.data());
  }
  ::_exit(127);
}

Process::~Process() {
  if (!ended_) {
    ::kill(-id_, SIGKILL);
    ::kill(id_, SIGKILL);  // It may not have made its group yet.
    ::waitpid(id_, nullptr, 0);
  }
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

void Process::check_running() {
  ended_ = ended_ || ::waitpid(id_, nullptr, WNOHANG) == id_;
  if (!ended_) return;
  const std::string output = read_file(folder_ / "output.txt");
  throw JobError("the autopilot has ended. Its last output was:\n{}",
                 output.substr(output.size() - std::min<size_t>(output.size(), 1000)));
}

}  // namespace whimbrel::sitl
