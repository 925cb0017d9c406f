#include <tbb/global_control.h>
#include <tbb/info.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <map>
#include <opencv2/core/utility.hpp>
#include <opencv2/core/utils/logger.hpp>
#include <span>

#include "whimbrel/cli/subcommand.h"
#include "whimbrel/core/error.h"
#include "whimbrel/core/text.h"
#include "whimbrel/skills/registry.h"

namespace whimbrel {
namespace {

// What may follow the words typed so far. If nothing is printed, the shell offers files.
void print_completions(CLI::App& app, const std::vector<std::string>& names, std::span<char*> words) {
  const std::string typed = words.empty() ? "" : words.back();
  std::vector<std::string> choices = names;
  if (words.size() > 1) {
    choices.clear();
    const CLI::App* command = app.get_subcommand_no_throw(words[0]);
    if (command == nullptr) return;
    for (const CLI::Option* option : command->get_options()) {
      if (typed.starts_with('-') && option->nonpositional()) choices.push_back(option->get_name());
      if (words.size() == 2 && !typed.starts_with('-') && lower_case(option->get_name()).starts_with("skill"))
        choices = skill_names();
    }
  }
  for (const std::string& choice : choices) {
    if (choice.starts_with(typed)) fmt::println("{}", choice);
  }
}

void refuse_misspelt_option(const CLI::App& command) {
  std::vector<std::string> options;
  for (const CLI::Option* option : command.get_options()) {
    if (option->nonpositional()) options.push_back(option->get_name());
  }
  for (const std::string& word : command.remaining()) {
    const std::string name = word.substr(0, word.find('='));
    if (name.starts_with("--") && name != "--")
      throw InputError("{} has no option {}; {}", command.get_name(), name, suggest(name, options));
  }
}

void print_result(const std::string& text) {
  if (std::puts(text.c_str()) < 0 || std::fflush(stdout) != 0)
    throw JobError("cannot write to standard output: {}", std::generic_category().message(errno));
}

int run(int argc, char** argv) {
  CLI::App app("Teaches a multirotor to fly by sight.", "whimbrel");
  app.set_version_flag("--version", WHIMBREL_VERSION);
  app.require_subcommand(1);
  app.footer("Example:\n  whimbrel learn altitude --out runs/altitude");
  bool json = false;
  int threads = tbb::info::default_concurrency();
  std::map<std::string, std::unique_ptr<Subcommand>> commands;
  std::vector<std::string> names;
  std::ranges::sort(registered_commands(), {}, &Registration::name);
  for (const Registration& registration : registered_commands()) {
    CLI::App* parser = app.add_subcommand(registration.name, registration.summary);
    parser->footer("Example:\n  " + registration.example);
    Arguments arguments(*parser);
    (commands[registration.name] = registration.make())->declare(arguments);
    arguments.flag("--json", json, "Print the result as one JSON document");
    arguments.integer("--threads", threads, 1, 4096, "The most threads to work on");
    names.push_back(registration.name);
  }
  if (argc > 1 && std::string_view(argv[1]) == "--complete") {
    print_completions(app, names, {argv + 2, argv + argc});
    return 0;
  }
  if (argc > 1 && argv[1][0] != '-' && !commands.contains(argv[1])) {
    throw InputError("there is no command '{}'; {}", argv[1], suggest(argv[1], names));
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0 && !app.get_subcommands().empty())
      refuse_misspelt_option(*app.get_subcommands().front());
    return app.exit(error) == 0 ? 0 : kBadInput;
  }

  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  cv::setNumThreads(0);  // Images are small and many; the threads work on one each.
  cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
  const Result result = commands.at(app.get_subcommands().front()->get_name())->run();
  if (result.quiet) return 0;
  const auto keep_odd_bytes = nlohmann::json::error_handler_t::replace;
  print_result(json ? result.json.dump(2, ' ', false, keep_odd_bytes) : printable(result.text));
  return result.failed ? kJobFailed : 0;
}

}  // namespace
}  // namespace whimbrel

int main(int argc, char** argv) {
  // A limit on file size is then an error like a full disk, and ends no flight.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return whimbrel::run(argc, argv);
  } catch (const std::exception& error) {
    return whimbrel::report_failure(error);
  }
}
