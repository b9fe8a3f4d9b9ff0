/**
 * Keeps an app alive when it runs out of address space for threads. Start at {@link
 * dev.headroom.Headroom}.
 */
package dev.headroom;
