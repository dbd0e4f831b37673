// tolk.lib._engine: the library's translator, and training. The package wraps both.
#include <ATen/Parallel.h>
#include <nanobind/nanobind.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/heap.h"
#include "base/interrupt.h"
#include "base/log.h"
#include "config/presets.h"
#include "ops/tensor.h"
#include "tolk/translator.h"
#include "train/train.h"

namespace tolk::python {
namespace {

namespace nb = nanobind;

using Pairs = std::vector<std::pair<std::string, std::string>>;

void check_default_type() {
  if (at::get_default_dtype() != at::kFloat) {
    refuse("tolk needs PyTorch's default dtype; call torch.set_default_dtype(torch.float32)");
  }
}

// PyTorch in this process shares LibTorch's settings, and gets them back.
class KeptThreads {
 public:
  KeptThreads() = default;
  KeptThreads(const KeptThreads&) = delete;
  KeptThreads& operator=(const KeptThreads&) = delete;
  ~KeptThreads() { at::set_num_threads(count_); }

 private:
  int count_ = at::get_num_threads();
};

class KeptGenerators {
 public:
  KeptGenerators() {
    keep(at::kCPU);
    for (size_t i = 0; i < at::getNumGPUs(); ++i)
      keep({at::kCUDA, static_cast<at::DeviceIndex>(i)});
  }
  KeptGenerators(const KeptGenerators&) = delete;
  KeptGenerators& operator=(const KeptGenerators&) = delete;
  ~KeptGenerators() {
    for (auto& [generator, state] : states_) generator.set_state(state);
  }

 private:
  void keep(at::Device device) {
    const at::Generator& generator = at::globalContext().defaultGenerator(device);
    states_.emplace_back(generator, generator.get_state());
  }

  std::vector<std::pair<at::Generator, Tensor>> states_;
};

void make_translator(Translator* self, const std::string& model, int threads, bool int8,
                     const std::string& device, const std::string& precision,
                     const std::vector<std::string>& ensemble,
                     const std::map<std::string, std::string>& decoding) {
  const nb::gil_scoped_release unlocked;
  check_default_type();
  const KeptThreads kept;
  new (self) Translator(model, {.threads = threads, .int8 = int8, .device = device},
                        {decoding, ensemble, precision});
}

auto search(const Translator& translator, const std::vector<std::string>& lines, int n_best,
            bool alignment, const Pairs& glossary, const std::string& glossary_file,
            const std::vector<std::string>& prefixes, bool markup) {
  // Seldom, since taking the GIL from a busy thread costs milliseconds.
  const auto check_signals = [since = Stopwatch()]() mutable {
    constexpr double kSecondsBetweenChecks = 0.1;
    if (since.seconds() < kSecondsBetweenChecks) return;
    const nb::gil_scoped_acquire locked;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    since = Stopwatch();
  };
  const nb::gil_scoped_release unlocked;
  check_default_type();
  return translator.search(
      lines, {n_best, alignment, glossary, glossary_file, prefixes, check_signals, markup});
}

// One call of train(), which another thread can stop.
class Training {
 public:
  void run(const std::optional<std::string>& config, const Pairs& keys, const std::string& out,
           const std::string& device, int threads, const MetricsListener& listener) const {
    const nb::gil_scoped_release unlocked;
    check_default_type();
    restart_process_seconds();
    log::forget_recent();
    Settings settings = config ? read_settings(find_config(*config)) : Settings();
    for (const auto& [key, value] : keys) settings.push_back({key, value, "tolk.train", {}});
    const KeptThreads kept_threads;
    const KeptGenerators kept_generators;
    train(Request(std::move(settings), /*automatic=*/!config), out, {device, threads}, listener);
    release_freed_memory();
  }

  void close() { work_.reset(); }

 private:
  std::optional<HostedWork> work_{std::in_place};
};

void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    PyErr_SetObject(PyExc_ValueError, nb::steal(PyUnicode_DecodeFSDefault(error.what())).ptr());
  } catch (const c10::Error& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what_without_backtrace());
  }
}

void send_to_logger(log::Level level, std::string_view message) {
  const nb::gil_scoped_acquire locked;
  const nb::object text =
      nb::steal(PyUnicode_DecodeUTF8(std::string(message).c_str(), std::ssize(message), "replace"));
  nb::module_::import_("logging").attr("getLogger")("tolk").attr(
      level == log::Level::warning ? "warning" : "info")(text);
}

}  // namespace

NB_MODULE(_engine, module) {  // NOLINT(performance-unnecessary-value-param)
  nb::register_exception_translator(translate_error);
  log::redirect(send_to_logger);
  nb::class_<Translator::Result>(module, "Result")
      .def_ro("text", &Translator::Result::text)
      .def_ro("score", &Translator::Result::score)
      .def_ro("alignment", &Translator::Result::alignment)
      .def_ro("capped", &Translator::Result::capped)
      .def_ro("warnings", &Translator::Result::warnings);
  nb::class_<Translator>(module, "Translator")
      .def("__init__", make_translator)
      .def("search", search)
      .def("source_language", &Translator::source_language)
      .def("target_language", &Translator::target_language);
  nb::class_<Training>(module, "Training")
      .def(nb::init())
      .def("run", &Training::run, nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
           nb::arg())
      .def("close", &Training::close)
      .def_static("stop", InterruptGuard::interrupt);
}

}  // namespace tolk::python
