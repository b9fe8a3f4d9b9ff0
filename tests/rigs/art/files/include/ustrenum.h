// Stands in for ICU's private header: a StringEnumeration that owns a UEnumeration.
#pragma once
#include <unicode/strenum.h>
#include <unicode/uenum.h>

class OwningStringEnumeration : public icu::StringEnumeration {
 public:
  explicit OwningStringEnumeration(UEnumeration *e) : e_(e) {}
  ~OwningStringEnumeration() override { uenum_close(e_); }
  int32_t count(UErrorCode &status) const override { return uenum_count(e_, &status); }
  void reset(UErrorCode &status) override { uenum_reset(e_, &status); }
  const icu::UnicodeString *snext(UErrorCode &status) override {
    int32_t length;
    const UChar *s = uenum_unext(e_, &length, &status);
    return s == nullptr ? nullptr : &unistr.setTo(s, length);
  }

 private:
  UEnumeration *e_;
};
U_NAMESPACE_BEGIN
using UStringEnumeration = ::OwningStringEnumeration;
U_NAMESPACE_END
