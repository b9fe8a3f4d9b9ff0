#include "dex/wording.h"

#include <stdlib.h>
#include <string.h>

#include "dex/names.h"

const struct hr_kind_text *hr_kind_text(enum hr_kind kind) {
  static const struct hr_kind_text texts[HR_KIND_COUNT] = {
      [HR_KIND_INLINED_MISSING] =
          {"inlined-method-missing",
           "compiled code can inline or bind to a method that ART then fails to find"},
      [HR_KIND_INLINED] = {"inlined-method",
                           "compiled code can inline a method of the shadowed copy"},
      [HR_KIND_INLINED_ACROSS] =
          {"inlined-across-dex-files",
           "compiled code in another dex file can inline a method of the shadowed copy"},
      [HR_KIND_WRONG_CONSTANT] =
          {"wrong-constant", "newer compilers can inline a method that loads a string or a class"},
      [HR_KIND_LACKS_MEMBER] = {"winner-lacks-member", "the winner lacks a member"},
      [HR_KIND_DIFFERS] = {"bodies-differ", "the bodies differ"},
      [HR_KIND_IDENTICAL] = {"identical-copy", "the copies are identical"},
      [HR_KIND_EARLY_LOAD] =
          {"early-load", "an inline cache can load the host's copy before the plugin is in place"},
      [HR_KIND_MULTIDEX] = {"multidex-duplicate", "the first dex file always wins"},
      [HR_KIND_ISOLATED] = {"isolated-duplicate", "each plugin loads its own copy"},
  };
  return &texts[kind];
}

const char *hr_level_name(enum hr_level level) {
  return (const char *const[]){"error", "warning", "info"}[level];
}

const char *hr_order_name(enum hr_order order) {
  return (const char *const[]){"", "parent-first", "child-first", "either order"}[order];
}

enum hr_order hr_order_named(const char *name) {
  if (strcmp(name, hr_order_name(HR_PARENT_FIRST)) == 0) return HR_PARENT_FIRST;
  return strcmp(name, hr_order_name(HR_CHILD_FIRST)) == 0 ? HR_CHILD_FIRST : 0;
}

const char *hr_route_name(enum hr_route route) {
  return (const char *const[]){"direct", "inherited", "devirtualised", "inline-cache"}[route];
}

const char *hr_difference_name(enum hr_difference difference) {
  return (const char *const[]){"identical", "bodies-differ", "winner-lacks-member"}[difference];
}

struct hr_consequence hr_finding_consequence(const struct hr_dex_finding *finding) {
  const char *const all = "8+";
  const char *const wrong_constant = "That code can get the wrong string or class, and crash.";
  const char *recent = finding->evidence.since == HR_SINCE_13 ? "13+" : "14+";
  bool lacks = finding->comparison.difference == HR_WINNER_LACKS_MEMBER;
  bool differs = finding->comparison.difference != HR_IDENTICAL;
  switch (finding->kind) {
    case HR_KIND_INLINED_MISSING:
      if (finding->evidence.since == HR_SINCE_8) return (struct hr_consequence){all, NULL, NULL};
      return (struct hr_consequence){recent, NULL,
                                     lacks ? "Earlier versions can throw a linkage error." : NULL};
    case HR_KIND_INLINED_ACROSS:
      return (struct hr_consequence){
          recent, recent,
          "It aborts only until some class is loaded from the shadowed copy's dex file."};
    case HR_KIND_INLINED:
      return (struct hr_consequence){"9 to 12L with targetSdk 28+", "8 and 13+", wrong_constant};
    case HR_KIND_WRONG_CONSTANT:
      return (struct hr_consequence){NULL, recent, wrong_constant};
    case HR_KIND_LACKS_MEMBER:
      return (struct hr_consequence){NULL, all,
                                     "Code that uses the member throws NoSuchMethodError or "
                                     "NoSuchFieldError, and compiled code can crash."};
    case HR_KIND_DIFFERS:
      return (struct hr_consequence){NULL, all, NULL};
    case HR_KIND_IDENTICAL:
      return (struct hr_consequence){NULL, NULL,
                                     "One small method or one new call can change that."};
    case HR_KIND_EARLY_LOAD:
      return (struct hr_consequence){NULL, differs ? all : NULL,
                                     "The host's copy then stays for the life of the process."};
    default:
      return (struct hr_consequence){0};
  }
}

const char *hr_finding_fix(const struct hr_dex_finding *finding) {
  if (finding->is_name_collision) {
    return "Shrink each file into a package of its own: -repackageclasses 'PLUGIN.internal' in the "
           "plugin's R8 rules. For a patch, use -applymapping with the host's mapping. Hold what "
           "the files share with -keep.";
  }
  switch (finding->kind) {
    case HR_KIND_EARLY_LOAD:
      return "Install the plugin before this call can run, or take the class out of the host with "
             "a compileOnly dependency.";
    case HR_KIND_MULTIDEX:
      return "Exclude one of the two dependencies that bring the class, or make it compileOnly.";
    case HR_KIND_ISOLATED:
      return "None is needed unless the plugins exchange these objects. If they do, move the class "
             "to the host with a -keep rule, and make it compileOnly in both.";
    default:
      if (finding->orders == HR_PARENT_FIRST) {
        return "Make the dependency compileOnly in the plugin, and -keep it in the host. If the "
               "plugin needs its own version, repackage that.";
      }
      return "Ship one copy: make the dependency compileOnly on one side and -keep it on the "
             "other, or repackage it. A hot fix must also carry the classes that call it.";
  }
}

char *hr_finding_class(const struct hr_dex_finding *finding) {
  return hr_source_class_name(finding->shadowed->artifact->mapping ? finding->shadowed
                                                                   : finding->winner);
}

// Joins two strings, and frees them.
static char *join(char *left, const char *between, char *right) {
  char *both = hr_text_format("%s%s%s", left, *left && *right ? between : "", right);
  free(left);
  free(right);
  return both;
}

char *hr_step_name(const struct hr_evidence *evidence, size_t step) {
  return hr_source_member_name(evidence->steps[step].class, evidence->steps[step].id, true);
}

static char *describe_call(const struct hr_dex_finding *finding) {
  static const char *const routes[] = {[HR_ROUTE_DIRECT] = "",
                                       [HR_ROUTE_INHERITED] = "(inherited)",
                                       [HR_ROUTE_DEVIRTUALISED] = "(devirtualised)",
                                       [HR_ROUTE_INLINE_CACHE] = "(through an inline cache)"};
  const struct hr_evidence *evidence = &finding->evidence;
  char *text = hr_step_name(evidence, 0);
  if (finding->kind == HR_KIND_EARLY_LOAD) {
    text = join(text, " can load it when it calls ", hr_step_name(evidence, 1));
    return join(text, " ", hr_text_format("on any object"));
  }
  for (size_t step = 1; step < evidence->step_count; step++) {
    text = join(text, step == 1 ? " can inline " : ", and with it ", hr_step_name(evidence, step));
  }
  return join(text, " ", hr_text_format("%s", routes[evidence->route]));
}

static char *describe_member(const struct hr_dex_finding *finding) {
  const struct hr_member *member = finding->comparison.member;
  if (finding->comparison.difference == HR_IDENTICAL) return hr_text_format("%s", "");
  if (member == NULL) return hr_text_format("its flags, supertypes or constants differ");
  char *name = hr_member_name(member);
  if (finding->comparison.difference == HR_BODIES_DIFFER) {
    return join(name, " ", hr_text_format("differs"));
  }
  return join(name, " ", hr_text_format("is not in %s", finding->winner->artifact->path));
}

static char *describe_collision(const struct hr_dex_finding *finding) {
  if (!finding->is_name_collision) return hr_text_format("%s", "");
  char *name = hr_dex_class_name(finding->shadowed);
  char *ours = hr_source_class_name(finding->shadowed),
       *theirs = hr_source_class_name(finding->winner);
  char *text =
      strcmp(ours, name) == 0 || strcmp(theirs, name) == 0
          ? hr_text_format("%s looks like a short name that R8 gave to a class of each file", name)
          : hr_text_format("R8's short name %s stands for %s in %s and for %s in %s", name, ours,
                           finding->shadowed->artifact->path, theirs,
                           finding->winner->artifact->path);
  free(name);
  free(ours);
  free(theirs);
  return text;
}

char *hr_finding_detail(const struct hr_dex_finding *finding) {
  char *shown = finding->evidence.steps ? describe_call(finding) : describe_member(finding);
  return join(describe_collision(finding), "; ", shown);
}

char *hr_finding_versions(const struct hr_dex_finding *finding) {
  struct hr_consequence it = hr_finding_consequence(finding);
  char *text = it.aborts ? hr_text_format("Android %s can abort.", it.aborts)
                         : hr_text_format("No version of Android aborts%s.",
                                          it.stale ? "" : " or runs stale code");
  if (it.stale) {
    text = join(text, " ", hr_text_format("Android %s can run stale code silently.", it.stale));
  }
  return join(text, " ", hr_text_format("%s", it.otherwise ? it.otherwise : ""));
}

char *hr_finding_message(const struct hr_dex_finding *finding) {
  bool is_isolated = finding->kind == HR_KIND_ISOLATED;
  char *text = join(hr_finding_class(finding), " in ", hr_class_location(finding->shadowed));
  text = join(text, is_isolated ? " is also in " : " is shadowed by ",
              hr_class_location(finding->winner));
  text = join(text, " ",
              hr_text_format("(%s), and %s", hr_order_name(finding->orders),
                             hr_kind_text(finding->kind)->title));
  text = join(text, ": ", hr_finding_detail(finding));
  return join(text, ". ", hr_finding_versions(finding));
}
