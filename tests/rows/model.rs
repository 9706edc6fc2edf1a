//! What the manual promises of rows and decisions, kept apart from the program so that the two can be compared.

use std::collections::BTreeMap;

/// A shop of the test server.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shop {
    pub brand: &'static str,
    pub id: &'static str,
    pub address: &'static str,
}

pub const SHOPS: [Shop; 8] = [
    Shop { brand: "赤岩火锅", id: "amap:B0TEST0004", address: "望潮街200号" },
    Shop { brand: "赤岩火锅", id: "amap:B0TEST0005", address: "栖霞桥路77号" },
    Shop { brand: "赤岩火锅", id: "amap:B0TEST0006", address: "白鹭湾路52号" },
    Shop { brand: "半山月面馆", id: "amap:B0TEST0007", address: "竹影巷3号" },
    Shop { brand: "雾屿咖啡", id: "amap:B0TEST0008", address: "云杉路41号" },
    Shop { brand: "雾屿咖啡", id: "amap:B0TEST0009", address: "栖霞桥路12号" },
    Shop { brand: "拾穗饺子馆", id: "amap:B0TEST0011", address: "稻香路105号" },
    Shop { brand: "拾穗饺子馆", id: "amap:B0TEST0012", address: "竹影巷58号" },
];

/// A line of a list's file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Customer {
    pub number: usize,
    pub brand: &'static str,
    pub address: &'static str,
    pub phone: String,
    pub notes: String,
    pub sales: u32,
}

impl Customer {
    pub const HEADER: &str = "customer,keyword,city,address,phone,notes,owner,contract,account,sales\n";

    pub fn line(&self) -> String {
        let Self { number, brand, address, phone, notes, sales } = self;
        format!("C{number},{brand},杭州,{address},{phone},{notes},O{number},K{number},A{number},{sales}\n")
    }

    pub fn asks_the_same_as(&self, other: &Self) -> bool {
        (self.brand, self.address, &self.phone, &self.notes) == (other.brand, other.address, &other.phone, &other.notes)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    /// `None` is none of the candidates.
    pub shop: Option<Shop>,
    /// The match that "none" turned down.
    pub rejected: Option<String>,
    pub actor: String,
    pub channel: &'static str,
    /// The row when it was decided.
    pub made_on: Customer,
}

/// A row that a list has or had.
#[derive(Clone, Debug, Default)]
pub struct Row {
    pub customer: Customer,
    pub is_present: bool,
    /// As the program first gave it.
    pub key: Option<String>,
    pub decision: Option<Decision>,
    /// Rises whenever its decision comes, changes or goes.
    pub revision: u32,
}

impl Row {
    pub fn decide(&mut self, decision: Option<Decision>) {
        self.decision = decision;
        self.revision += 1;
    }

    /// Whether an edit since `then` points away from `shop`.
    pub fn points_away(&self, then: &Customer, shop: Shop) -> bool {
        !["", shop.address, then.address].contains(&self.customer.address)
    }
}

/// A customer's number. In a list without ids, also its keyword, since another keyword is then another row.
pub type Identity = (usize, &'static str);

pub struct List {
    pub name: &'static str,
    pub has_ids: bool,
    pub flags: Vec<&'static str>,
    pub file: Vec<Customer>,
    pub rows: BTreeMap<Identity, Row>,
}

impl List {
    pub fn identity(&self, customer: &Customer) -> Identity {
        (customer.number, if self.has_ids { "" } else { customer.brand })
    }

    pub fn forget(&mut self) {
        self.rows.values_mut().for_each(|row| row.is_present = false);
    }

    /// Makes the file the list's rows.
    pub fn load(&mut self) {
        self.forget();
        for customer in self.file.clone() {
            let row = self.rows.entry(self.identity(&customer)).or_default();
            if row.decision.is_some() && row.customer.brand != customer.brand {
                row.decide(None);
            }
            row.customer = customer;
            row.is_present = true;
        }
    }

    pub fn present(&self) -> impl Iterator<Item = (&Identity, &Row)> {
        self.rows.iter().filter(|(_, row)| row.is_present)
    }
}
