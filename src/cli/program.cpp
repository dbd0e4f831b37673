#include "cli/program.h"

#include <cstdio>
#include <string_view>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/process.h"
#include "config/settings.h"

namespace tolk::cli {
namespace {

int report(std::string_view message, int status) {
  std::fprintf(stderr, "error: %.*s\n", static_cast<int>(message.size()), message.data());
  report_error_to_parent(message);
  return status;
}

// For a call that could not be parsed.
void check_command_name(const CLI::App& app) {
  const CLI::App* parent = &app;
  while (!parent->get_subcommands().empty()) parent = parent->get_subcommands().front();
  const auto commands = parent->get_subcommands([](const CLI::App* /*command*/) { return true; });
  const std::vector<std::string> words = app.remaining(/*recurse=*/true);
  if (commands.empty() || words.empty() || words.front().starts_with('-')) return;
  const CLI::App* nearest = std::ranges::min(commands, {}, [&](const CLI::App* command) {
    return command->get_name().starts_with(words.front())
               ? 0
               : edit_distance(words.front(), command->get_name());
  });
  refuse("unknown command '{}'; did you mean '{}'? --help lists them", words.front(),
         nearest->get_name());
}

}  // namespace

int run_program(int argc, char** argv, const std::function<void(CLI::App&)>& add_commands) {
  clean_up_on_signals();
  end_with_parent();
  bool verbose = false;
  try {
    CLI::App app("Train the Transformer for translation, translate, and score translations.",
                 "tolk");
    app.set_version_flag("--version", "tolk " TOLK_VERSION);
    app.add_flag("--verbose", verbose, "Show the whole of an internal error")->trigger_on_parse();
    app.fallthrough();
    app.require_subcommand(0, 1);
    add_commands(app);
    try {
      app.parse(argc, argv);
    } catch (const CLI::Success& help_or_version) {
      return app.exit(help_or_version);
    } catch (const CLI::ParseError&) {
      check_command_name(app);
      throw;
    }
    if (app.get_subcommands().empty()) {
      fmt::print(stderr, "{}", app.help());
      return 2;
    }
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) fail("cannot write standard output");
    return 0;

  } catch (const CLI::ParseError& error) {
    return report(fmt::format("{}; see --help", error.what()), 2);
  } catch (const InputError& error) {
    return report(error.what(), 2);
  } catch (const std::bad_alloc&) {
    return report("out of memory", 1);
  } catch (const std::exception& error) {
    // LibTorch puts a stack trace after the first line.
    const std::string_view message = error.what();
    return report(verbose ? message : message.substr(0, message.find('\n')), 1);
  }
}

void add_threads_option(CLI::App& command, int& threads) {
  command.add_option("--threads", threads, "CPU threads; by default one for each usable core")
      ->check(CLI::Range(1, 1024));
}

void add_runtime_options(CLI::App& command, RuntimeOptions& runtime) {
  command.add_option("--device", runtime.device, "cpu (the default), cuda or cuda:N");
  add_threads_option(command, runtime.threads);
}

void add_encoding_option(CLI::App& command, std::string& encoding) {
  command.add_option("--encoding", encoding,
                     "Encoding of input that is not UTF-8, such as windows-1252");
}

}  // namespace tolk::cli
