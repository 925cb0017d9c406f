#include "whimbrel/core/child.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <utility>

#include "whimbrel/core/error.h"
#include "whimbrel/core/files.h"

namespace whimbrel {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

std::array<int, 2> open_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  return ends;
}

std::array<int, 2> open_sockets() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "socketpair");
  return ends;
}

}  // namespace

Child::Child(std::vector<std::string> arguments, std::vector<std::string> variables) {
  for (char** variable = environ; *variable != nullptr; ++variable) variables.emplace_back(*variable);
  const auto [its_input, input] = open_sockets();
  const auto [output, its_output] = open_pipe();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, its_input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, its_output, STDOUT_FILENO);
  const int error = posix_spawnp(&id_, arguments[0].c_str(), &actions, nullptr, pointers_to(arguments).data(),
                                 pointers_to(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  close(its_input);
  close(its_output);
  if (error != 0) {
    close(input);
    close(output);
    throw JobError("cannot run {}: {}", arguments[0], std::generic_category().message(error));
  }
  input_ = input;
  output_ = fdopen(output, "rb");
}

Child::~Child() {
  if (id_ != 0) {
    kill(id_, SIGKILL);
    close(input_);
    TEMP_FAILURE_RETRY(waitpid(id_, nullptr, 0));
  }
  std::fclose(output_);
}

std::string Child::read(size_t count) {
  std::string bytes(count, '\0');
  bytes.resize(std::fread(bytes.data(), 1, count, output_));
  return bytes;
}

std::string Child::read_line() {
  std::string line;
  for (int letter = std::fgetc(output_); letter != EOF && letter != '\n'; letter = std::fgetc(output_))
    line += static_cast<char>(letter);
  return line;
}

Child::Ending Child::wait() {
  close(input_);
  Ending ending;
  for (std::string more = read(BUFSIZ); !more.empty(); more = read(BUFSIZ)) ending.output += more;
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(std::exchange(id_, 0), &status, 0));
  ending.status = WIFEXITED(status) ? WEXITSTATUS(status) : 1;
  ending.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  return ending;
}

std::vector<std::string> python_tool(const std::string& name, const std::vector<std::string>& arguments) {
  std::vector<std::string> all = {"python3", resource_folder("tools") / (name + ".py")};
  all.insert(all.end(), arguments.begin(), arguments.end());
  return all;
}

}  // namespace whimbrel
