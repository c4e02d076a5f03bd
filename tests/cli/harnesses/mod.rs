//! The payloads and replies of each harness.

mod adapters;
mod borrowed;
mod copilot;
mod hermes;
mod kilo_droid_kimi_vibe;
mod plugins;
mod qwen;
