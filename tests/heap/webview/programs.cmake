# Included by tests/android/programs, in an Android build.
set(here ${CMAKE_CURRENT_LIST_DIR})
native(webviewchromium_loader SHARED SOURCES ${here}/loader.c)
native(browser SHARED SOURCES ${here}/browser.c)
native(webview EXECUTABLE SOURCES ${here}/webview.c LIBRARIES ${headroom} got_webviewchromium_loader)
