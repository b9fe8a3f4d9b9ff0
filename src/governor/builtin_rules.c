#include "governor/builtin_rules.h"

#include <fnmatch.h>

#include "governor/defaults.h"

static const hr_builtin_rule rules[] = {
    // ART's service threads. Its Java threads are handled by src/art.
    {"ART", .file = "libart*.so*", .keep = true, .owns_guard = true},
    // At a thread's exit HotSpot maps over its old guard with MAP_FIXED.
    {"HotSpot", .file = "libj[vl][mi].so", .keep = true, .owns_guard = true, .floor = 256 * HR_KB},
    {"Mono", .file = "libmono[-sb.]*", .mention = "mono_jit_init", .keep = true,
     .owns_guard = true},
    {"Go", .note = "Go", .keep = true},
    {"V8", .mention = "_ZN2v87Isolate", .keep = true},
    {"Chromium", .file = "libwebviewchromium.so", .keep = true},
    {"Chromium", .file = "libmonochrome*.so", .keep = true},
    {"JavaScriptCore", .mention = "JSGlobalContextCreate", .keep = true},
    {"Hermes", .file = "libhermes*.so", .keep = true},
    {"Dart", .file = "libflutter*.so", .mention = "Dart_CreateIsolate", .keep = true},
    // Graphics drivers compile shaders on these threads.
    {"hwui", .file = "libhwui.so", .keep = true},
    {"CPython", .mention = "PyGILState_Ensure", .floor = HR_PYTHON_FLOOR},
    {"CPython", .mention = "libpython", .floor = HR_PYTHON_FLOOR},
};

const hr_builtin_rule *hr_builtin_rule_for(const hr_object *object) {
  for (const hr_builtin_rule *rule = rules; rule < rules + sizeof rules / sizeof *rules; rule++) {
    if ((rule->file && fnmatch(rule->file, object->name, 0) == 0) ||
        (rule->note && hr_object_has_note(object, rule->note)) ||
        (rule->mention && hr_object_mentions(object, rule->mention))) {
      return rule;
    }
  }
  return NULL;
}

// CPython's set a flag, or print a traceback. Its extensions do not mention this function.
bool hr_builtin_handler_is_shallow(uintptr_t handler) {
  hr_object object;
  return hr_object_at(handler, &object) && hr_object_mentions(&object, "Py_BytesMain");
}
