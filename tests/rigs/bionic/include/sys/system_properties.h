#pragma once

#define PROP_VALUE_MAX 92

int __system_property_get(const char *, char *);
