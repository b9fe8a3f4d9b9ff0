#include "governor/policy.h"

#include "governor/options.h"
#include "governor/state.h"
#include "os/pages.h"
#include "os/task.h"

// On top of a fixed size. A trimmed stack's guard would cost a tenth of the threads at 512K.
#define FIXED_GUARD (16 * HR_KB)
#define ORDINARY_TOP_OVERHEAD (16 * HR_KB)

size_t hr_policy_tls_allowance(void) {
  size_t overhead = hr_governor.top_overhead;
  return overhead > ORDINARY_TOP_OVERHEAD ? hr_page_up(overhead) : 0;
}

static void fix_size(hr_policy *policy, size_t size) {
  if (policy->guard < FIXED_GUARD) policy->guard = hr_page_up(FIXED_GUARD);
  policy->span = hr_page_up(size) + hr_policy_tls_allowance() + policy->guard;
}

hr_policy hr_policy_for(const hr_creator *creator, const hr_asked *asked, const hr_rule *rule) {
  static const hr_builtin_rule no_rule;
  const hr_builtin_rule *builtin =
      creator->builtin && !asked->of_runtime ? creator->builtin : &no_rule;
  hr_policy policy = {.span = asked->span, .guard = asked->guard, .floor = builtin->floor};
  if (!hr_task_exits_visible() || asked->untouchable || !HR_OWNS_STACKS) return policy;

  size_t fixed = 0;
  bool is_default = !asked->explicit_size && !builtin->keep;
  if (rule == NULL) {
    policy.elastic = is_default;
    if (is_default) fixed = hr_options.stack_size;
  } else if (rule->kind == HR_RULE_ELASTIC) {
    policy.elastic = policy.insisted = true;
    if (!builtin->owns_guard) policy.floor = 0;
    if (!asked->explicit_size) fixed = hr_options.stack_size;
  } else if (rule->kind == HR_RULE_SIZE) {
    fixed = rule->size;
  }
  if (builtin->owns_guard && fixed != 0 && fixed < builtin->floor) fixed = builtin->floor;
  if (fixed != 0 && !hr_options.observe) fix_size(&policy, fixed);

  policy.elastic = policy.elastic && hr_options.elastic && policy.span > hr_options.min_stack;
  bool rule_may_follow = !asked->of_runtime && hr_rules_await_names(&hr_options.rules);
  policy.owned = !hr_options.observe && (policy.elastic || fixed != 0 || rule_may_follow);
  return policy;
}
