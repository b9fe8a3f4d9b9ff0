// Threads that each go 1 MB deep; with an argument, one overflows and Rust says so.
use std::{env, ptr, thread};

fn descend(frames: u32) -> u64 {
    let frame = [frames as u8; 1024];
    let below = if frames == 0 { 0 } else { descend(frames - 1) };
    below + u64::from(unsafe { ptr::read_volatile(&frame[frames as usize % 1024]) })
}

fn main() {
    let frames = if env::args().len() > 1 { u32::MAX } else { 900 };
    let threads: Vec<_> = (0..20).map(|_| thread::spawn(move || descend(frames))).collect();
    println!("{}", threads.into_iter().map(|t| t.join().unwrap()).sum::<u64>());
}
