// The WebView rung: releases the addresses that Android holds in every app for WebView's library.
//
// WebView's loader keeps the range in two variables, and has the linker load over whatever is
// there. So the rung exists only while that library's android_dlopen_ext comes through here.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HR_WEBVIEW_LOADER "libwebviewchromium_loader.so"

typedef struct {
  uintptr_t *data; // the loader's last writable segment
  size_t words;
  const uintptr_t *slot; // through which it calls android_dlopen_ext; hooked by now
} hr_webview_loader;

// Registers the rung. It does not look for the reservation until that is asked about.
void hr_webview_start(hr_webview_loader loader);

// Withdraws the rung. Returns whether the reservation has gone, so that the hook must stay.
bool hr_webview_stop(void);

// The loader is about to call android_dlopen_ext with this android_dlextinfo. After a release, it
// is changed to let the linker choose the address. Otherwise there will be no release.
void hr_webview_before_load(void *request);
