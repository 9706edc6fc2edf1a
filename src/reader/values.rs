//! One record's values by role, for lists and place files alike.

use super::error::quoted;
use super::{Role, Roles, angles, cells};
use crate::domain::coordinates::{Datum, Position};
use crate::domain::query::Query;
use crate::domain::region::Gazetteer;
use crate::domain::text::{fold, is_han};
use crate::messages::Message;

/// A record under its roles.
pub struct Values<'a> {
    pub roles: &'a Roles,
    cells: &'a [String],
    /// The values that could not be used, and why.
    pub warnings: Vec<Message>,
}

impl<'a> Values<'a> {
    pub fn new(roles: &'a Roles, cells: &'a [String]) -> Self {
        Self { roles, cells, warnings: Vec::new() }
    }

    /// The first cell of this role that is not blank, as typed.
    pub fn typed(&self, role: Role) -> &'a str {
        let cells = || self.roles.all(role).filter_map(|index| self.cells.get(index));
        cells().find(|cell| !cells::is_blank(cell)).or_else(|| cells().next()).map_or("", String::as_str)
    }

    /// The cell of the name column, as typed.
    pub fn typed_name(&self) -> &'a str {
        self.typed(if self.roles.name_is_branch { Role::Branch } else { Role::Keyword })
    }

    /// Each cell of this role that is not blank or a placeholder.
    pub fn all(&self, role: Role) -> impl Iterator<Item = String> {
        self.roles.all(role).filter_map(|index| cells::hint(&cells::unescaped(self.cells.get(index)?)))
    }

    pub fn text(&self, role: Role) -> Option<String> {
        self.all(role).next()
    }

    /// The keyword or name without its branch column, or why it is unusable.
    pub fn bare_name(&self) -> Result<String, Message> {
        cells::keyword(&cells::unescaped(self.typed(Role::Keyword)))
    }

    pub fn name(&self) -> Result<String, Message> {
        let name = match (self.text(Role::Branch), self.text(Role::Keyword)) {
            (Some(branch), Some(brand)) => cells::keyword(&cells::with_branch(&brand, &branch)),
            (Some(branch), None) if self.roles.name_is_branch => cells::keyword(&branch),
            _ => self.bare_name(),
        }?;
        Ok(self.roles.brand.as_ref().map(|brand| cells::with_branch(brand, &name)).unwrap_or(name))
    }

    pub fn address(&self) -> Option<String> {
        let street = self.text(Role::Address)?;
        let number = self.text(Role::HouseNumber).filter(|number| !street.contains(number));
        Some(street + &number.unwrap_or_default())
    }

    /// Text that a spreadsheet may have taken for a number: a phone, a city's code.
    pub fn digits(&mut self, role: Role) -> Option<String> {
        let digits = cells::digits_restored(self.text(role)?);
        if digits.is_none() {
            self.warnings.push(msg!("tables-lost-digits", text = quoted(self.typed(role))));
        }
        digits
    }

    /// A rating or a price. Zero and below are how files say that there is none.
    pub fn figure(&mut self, role: Role) -> Option<f64> {
        let text = self.text(role)?;
        let figure = cells::figure(&text);
        self.warnings.extend(figure.is_none().then(|| match role {
            Role::Rating => msg!("tables-unread-rating", text = quoted(&text)),
            _ => msg!("tables-unread-price", text = quoted(&text)),
        }));
        figure.filter(|&figure| figure > 0.0)
    }

    /// `datum` is that of coordinates for which neither the user nor a header names one.
    pub fn position(&mut self, datum: Datum) -> Result<Option<Position>, Message> {
        let unreadable = |text: &str| msg!("tables-bad-coordinates", text = quoted(text));
        let named = self.roles.positions.first().and_then(|it| self.cells.get(it.datum_column?));
        let unknown = named.filter(|name| name.contains(char::is_alphanumeric) && Datum::named_in(name).is_none());
        self.warnings.extend(unknown.map(|name| msg!("tables-unknown-datum", name = quoted(name))));
        let mut positions = self.roles.positions.iter();
        let Some((position, angles)) = positions.find_map(|position| Some((position, position.angles(self.cells)?)))
        else {
            let is_half = self.text(Role::Lng).or_else(|| self.text(Role::Lat)).is_some();
            self.warnings.extend(is_half.then(|| msg!("tables-half-a-point")));
            return Ok(None);
        };
        let (lng, lat) = angles.map_err(|text| unreadable(&text))?;
        let own = position.datum_column.and_then(|index| Datum::named_in(self.cells.get(index)?));
        let point = Position::new(lng, lat, own.or(position.datum).unwrap_or(datum));
        // Exports write zeros for "unknown".
        if (lng, lat) == (0.0, 0.0) {
            return Ok(None);
        }
        let is_far = !angles::is_near_china((lng, lat));
        if is_far && (angles::is_placeholder((lng, lat)) || (point.is_some() && self.is_in_china())) {
            self.warnings.push(msg!("tables-placeholder-point", text = quoted(&format!("{lng:.4} {lat:.4}"))));
            return Ok(None);
        }
        point.map(Some).ok_or_else(|| unreadable(&format!("{lng} {lat}")))
    }

    /// A city that we do not know may be abroad.
    fn is_in_china(&self) -> bool {
        let Some(city) = self.text(Role::City).or_else(|| self.roles.default_city.clone()) else {
            return self.roles.is_in_china || self.address().is_some_and(|address| address.chars().any(is_han));
        };
        let major = Gazetteer::major();
        major.find(&city).is_some()
            || city.ends_with(['市', '县', '区'])
            || (!city.is_ascii() && !major.leading(&fold(&city)).is_empty())
    }

    /// What a list's row asks for, or why it fails.
    pub(super) fn query(&mut self) -> Result<Query, Message> {
        let keyword = self.name()?;
        for role in [Role::City, Role::District, Role::Address, Role::Near, Role::Phone] {
            if let Some(text) = self.text(role).filter(|_| cells::is_garbled(self.typed(role).trim())) {
                let role = Message::term("tables-role", role.into());
                return Err(msg!("tables-cell-garbled", role, text = quoted(&text)));
            }
        }
        Ok(Query {
            keyword,
            city: self.digits(Role::City).or_else(|| self.roles.default_city.clone()),
            address: self.address(),
            near: self.text(Role::Near),
            phone: self.digits(Role::Phone),
            location: self.position(Datum::default())?.map(|position| position.point),
            notes: self.text(Role::Notes),
            district: self.digits(Role::District),
        })
    }
}
