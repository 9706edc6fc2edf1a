//! Phone numbers as exports write them.

use crate::domain::text::tidy;

const MIN_DIGITS: usize = 7;
/// An area code without its zero, and eight digits; or a mobile number.
const MAX_DIGITS: usize = 11;

/// The numbers in a cell that could be one shop's own, without country code or trunk zero. Hotlines are left out.
pub fn own_numbers(cell: &str) -> Vec<String> {
    let cell = tidy(cell).replace("+86", ";");
    let mut numbers = Vec::new();
    for part in cell.split(|c: char| !(c.is_ascii_digit() || " -+()‐–—.".contains(c))) {
        // Spaces and dashes stand both within numbers and between them, so groups are joined until they make one.
        let mut digits = String::new();
        for group in part.trim_end_matches(".0").split(|c: char| !c.is_ascii_digit()) {
            if is_whole(&digits, group) {
                numbers.push(national(&digits).to_owned());
                digits.clear();
            }
            digits.push_str(group);
        }
        numbers.push(national(&digits).to_owned());
    }
    numbers.retain(|number| (MIN_DIGITS..=MAX_DIGITS).contains(&number.len()) && !is_hotline(number));
    numbers
}

/// Whether two numbers are one. Either may lack its area code.
pub fn same_number(one: &str, other: &str) -> bool {
    let (shorter, longer) = if one.len() <= other.len() { (one, other) } else { (other, one) };
    shorter == longer || (shorter.len() <= 8 && longer.len() >= shorter.len() + 2 && longer.ends_with(shorter))
}

fn is_whole(digits: &str, next_group: &str) -> bool {
    let length = national(digits).len();
    length >= MIN_DIGITS && !next_group.is_empty() && (length >= 10 || length + next_group.len() > MAX_DIGITS)
}

fn national(digits: &str) -> &str {
    let digits = digits.trim_start_matches('0');
    // A local number of eight digits may itself begin with 86.
    digits.strip_prefix("86").filter(|_| digits.len() > 8).unwrap_or(digits).trim_start_matches('0')
}

fn is_hotline(number: &str) -> bool {
    (number.len() == 10 && (number.starts_with("400") || number.starts_with("800")))
        || (number.len() == 8 && (number.starts_with("1010") || number.starts_with("95")))
}
