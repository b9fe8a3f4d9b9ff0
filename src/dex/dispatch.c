#include "dex/dispatch.h"

#include <string.h>

static bool extends(struct hr_class *class, const struct hr_class *ancestor) {
  struct hr_lineage lineage = {0};
  hr_lineage_of(&lineage, class, (struct hr_search_path){&class->artifact, 1, NULL});
  bool found = hr_lineage_has(&lineage, ancestor->name_hash);
  hr_lineage_free(&lineage);
  return found;
}

struct hr_member *hr_dispatch(const struct hr_lineage *receiver, uint64_t signature) {
  struct hr_member *default_method = NULL;
  for (size_t i = 0; i < receiver->ancestors.count; i++) {
    const struct hr_ancestor *ancestor = &receiver->ancestors.items[i];
    struct hr_member *method = ancestor->class ? hr_class_member(ancestor->class, signature) : NULL;
    if (method == NULL || (method->item.access & (HR_ACCESS_STATIC | HR_ACCESS_PRIVATE))) continue;
    if (!ancestor->is_interface) return method;
    if (method->item.code_offset == 0) continue;
    if (!default_method || extends(method->owner, default_method->owner)) default_method = method;
  }
  return default_method;
}

#define IS_AMONG(type, list) is_among(type, list, sizeof(list) / sizeof *(list))
static bool is_among(const char *type, const char *const *list, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (strcmp(type, list[i]) == 0) return true;
  }
  return false;
}

static bool starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

static bool share_package(const char *a, const char *b) {
  const char *slash = strrchr(a, '/');
  size_t length = slash ? (size_t)(slash - a) + 1 : 0;
  return strncmp(a, b, length) == 0 && strchr(b + length, '/') == NULL;
}

// Whether one platform type may be below another. The platform's own classes are not at hand.
static bool may_extend(const char *type, const char *ancestor) {
  static const char *const roots[] = {"Ljava/lang/Object;",    "Ljava/io/Serializable;",
                                      "Ljava/lang/Cloneable;", "Ljava/lang/Comparable;",
                                      "Ljava/lang/Runnable;",  "Ljava/util/Comparator;",
                                      "Ljava/util/Iterator;",  "Landroid/os/Parcelable;"};
  // Those that are commonly inherited from another package.
  static const char *const bases[] = {"Landroid/content/Context;",
                                      "Landroid/content/ContextWrapper;",
                                      "Landroid/content/BroadcastReceiver;",
                                      "Landroid/content/ContentProvider;",
                                      "Landroid/content/ComponentCallbacks;",
                                      "Landroid/content/DialogInterface;",
                                      "Landroid/app/Activity;",
                                      "Landroid/app/Fragment;",
                                      "Landroid/app/Service;",
                                      "Landroid/database/Cursor;",
                                      "Landroid/os/Parcelable;",
                                      "Landroid/view/View;",
                                      "Landroid/view/ViewGroup;",
                                      "Landroid/view/ViewParent;",
                                      "Ljava/io/Closeable;",
                                      "Ljava/io/InputStream;",
                                      "Ljava/io/OutputStream;",
                                      "Ljava/lang/Appendable;",
                                      "Ljava/lang/AutoCloseable;",
                                      "Ljava/lang/CharSequence;",
                                      "Ljava/lang/ClassLoader;",
                                      "Ljava/lang/Comparable;",
                                      "Ljava/lang/Exception;",
                                      "Ljava/lang/Iterable;",
                                      "Ljava/lang/Number;",
                                      "Ljava/lang/Runnable;",
                                      "Ljava/lang/RuntimeException;",
                                      "Ljava/lang/Thread;",
                                      "Ljava/lang/Throwable;",
                                      "Ljava/net/Socket;",
                                      "Ljava/util/Collection;",
                                      "Ljava/util/List;",
                                      "Ljava/util/Map;",
                                      "Ljava/util/Queue;",
                                      "Ljava/util/Set;"};
  if (IS_AMONG(type, roots)) return false;
  if (starts_with(type, "Ljava") && !starts_with(ancestor, "Ljava")) return false;
  return share_package(type, ancestor) || IS_AMONG(ancestor, bases);
}

bool hr_may_be(const struct hr_lineage *receiver, const char *type, bool type_is_interface) {
  if (strcmp(type, "Ljava/lang/Object;") == 0) return true;
  for (size_t i = 0; i < receiver->ancestors.count; i++) {
    const struct hr_ancestor *ancestor = &receiver->ancestors.items[i];
    if (ancestor->class) continue;
    if (strcmp(ancestor->descriptor, type) == 0) return true;
    if (ancestor->is_interface && !type_is_interface) continue;
    if (may_extend(ancestor->descriptor, type)) return true;
  }
  return false;
}
