#pragma once

enum { ANDROID_LOG_DEBUG = 3, ANDROID_LOG_INFO, ANDROID_LOG_WARN, ANDROID_LOG_ERROR };

int __android_log_write(int, const char *, const char *);
int __android_log_print(int, const char *, const char *, ...) __attribute__((format(printf, 3, 4)));
