//! Turns a list of restaurant keywords into database records.

mod agent;
mod domain;
mod gateway;
mod input;
mod llm;
mod matching;
mod places;
mod resolve;
mod reviews;
mod store;
mod web;
