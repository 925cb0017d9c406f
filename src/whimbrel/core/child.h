#pragma once

#include <sys/types.h>

#include <cstdio>
#include <string>
#include <vector>

namespace whimbrel {

// Another program, joined to this one by its standard input and output. It shares standard error.
class Child {
 public:
  // The first argument is looked for on PATH. `variables`, as NAME=VALUE, come before this program's own.
  // Throws JobError if it cannot be started.
  explicit Child(std::vector<std::string> arguments, std::vector<std::string> variables = {});
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();  // Kills it, unless it was waited for.

  // Its standard input is the other end of this socket, so it can answer there too.
  int socket() const { return input_; }

  // These give less, or nothing, once its output has ended.
  std::string read(size_t count);
  std::string read_line();

  struct Ending {
    int status = 0;
    int signal = 0;
    std::string output;  // What had not been read.
  };

  // Closes its input and waits for it to end. Call it once.
  Ending wait();

 private:
  pid_t id_ = 0;
  int input_ = -1;
  std::FILE* output_ = nullptr;
};

// The arguments that run one of the Python programs in tools/.
std::vector<std::string> python_tool(const std::string& name, const std::vector<std::string>& arguments);

}  // namespace whimbrel
