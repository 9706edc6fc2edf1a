//! What the tests share: a scratch folder, a server and a database around the real binary.

pub mod amap;
pub mod database;
pub mod mysql;
pub mod postgres;
pub mod scene;
pub mod server;

pub use self::scene::Scene;
pub use self::server::{Request, Response};

/// Runs each named function, which takes a [`Scene`], once on each database.
macro_rules! on_both_databases {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[test]
            fn sqlite() {
                super::$test(&$crate::support::Scene::new());
            }

            #[test]
            fn postgres() {
                if let Some(scene) = $crate::support::Scene::on_postgres() {
                    super::$test(&scene);
                }
            }
        }
    )*};
}
