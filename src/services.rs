//! The clients of outside services, and the gateway that each call passes through.

pub mod gateway;
pub mod llm;
pub mod notify;
pub mod web;
