database-at = { $location }: { $problem }
database-status-counts = { $matched } matched, { $ambiguous } ambiguous, { $not_found } not found, { $failed } failed, { $pending } pending

## Finding and creating it

database-bad-url = { $flag } is not a valid postgres:// URL; percent-encode any @ / : # ? in the password, and check sslmode
database-bad-location = { $flag } must be the path of a SQLite file, or a postgres:// URL. --input-db may also be a mysql:// URL
database-schema-needs-postgres = --schema is for Postgres, and --db is a SQLite file. Leave --schema out, or give a postgres:// URL
database-cannot-create = the database cannot be created ({ $cause }). Check that its folder exists and is writable
database-may-not-create = the database does not exist, and this user may not create one. Check its name, or have an administrator create it
database-vanished = the database was removed as soon as it had been created. Run again
database-unknown = the database does not exist. Check its name in the URL ({ $cause })
database-encoding = the encoding { $encoding } cannot hold every name of a place. Use a database made with ENCODING 'UTF8' for --db; the list can stay where it is, with --input-db
database-no-schema = no schema of the search path ({ $path }) exists, or this user may use none of them. Correct it, or give --schema NAME, which creates the schema

## Its tables

database-newer = the database was written by a newer version of enrich (schema { $version }; this one knows { $latest }). It was left untouched: upgrade enrich, or use another --db
database-migration-changed = migration { $version } in this database is not the one that this enrich has, so its tables may differ. Nothing was changed. Use the build of enrich that wrote it, or restore a backup
database-clash-in-schema = the schema { $schema } already holds { $names }, which enrich did not create and whose names it needs. Nothing was changed. Give enrich a schema of its own with --schema NAME
database-clash-in-file = the file already holds { $names }, which enrich did not create and whose names it needs. Nothing was changed. Give enrich a file of its own with --db (SQLite has no --schema), and read this one with --input-db
database-clash-on-upgrade = this version of enrich needs the names { $names }, which something else in the database has. Nothing was changed. Rename those
database-clash-move = or move enrich's tables out of { $schema }, as docs/database.md shows, and give --schema
database-not-upgraded = the tables are from an older version of enrich. Their owner, who may write them, must run enrich once to upgrade them, as with `enrich status`. Nothing was changed: { $problem }
database-unreadable-value = the database holds a value in `{ $column }` that enrich did not write ({ $cause }); restore it

## Using it

database-unreachable = the database cannot be reached. Run again when it is back: what was stored is intact ({ $cause })
database-no-reply = it did not answer in time
database-unusable = the database cannot be used. Check --db, and this user's right to write there ({ $cause })
database-full = the database cannot be written; the disk may be full. Free some space and run again: what was stored is intact ({ $cause })
database-damaged = the database is damaged, or is not a SQLite file. Check --db, or restore a backup ({ $cause })
database-read-only = the database cannot be opened or written. Check --db, and this user's right to write the file and its folder ({ $cause })
database-changed = the database was written while it was being read. Run this again
database-replaced = the database file was replaced or removed while enrich had it open, so this was not stored. Do it again
database-login-refused = the database refused the user or the password. Check them, and sslmode, in the URL ({ $cause })
database-no-right = this user lacks a right in the database. Have it granted, or give --schema a schema that this user owns ({ $cause })
database-no-right-to-tables = this user may not read and write { $names }. Have their owner grant SELECT, INSERT, UPDATE and DELETE
database-pooler-refused = the connection pooler refused the connection. Check the URL's user, password, database and sslmode, and give a schema with --schema rather than with options= ({ $cause })
database-pooler-mode = the connection pooler shares connections between transactions, and enrich needs a whole session. Set pool_mode = session, or connect to Postgres directly ({ $cause })
database-session-shared = a connection did not keep its server process

## Locks

database-waiting = another program has locked something in the database that this run must write. Waiting up to { $seconds } seconds for its transaction to end
database-locked = the database is locked by another program. Close that program's transaction and run again ({ $cause })
database-no-lock-file = cannot make a lock file in { $folder } ({ $cause }). The database's folder must be writable and have space
database-cannot-lock = cannot lock a file beside the database ({ $cause }). Keep it on a local disk, or use Postgres

## TLS

database-without-tls = TLS to the database failed ({ $cause }), so the connection is not encrypted, as sslmode=prefer allows. Give the server an X.509 version 3 certificate and TLS 1.2 or later, or set sslmode=disable
database-tls-old-certificate = the database's certificate is X.509 version 1, which enrich cannot use for TLS. Give the server a version 3 certificate; until then only sslmode=disable works, if the server allows it ({ $cause })
database-tls-untrusted = the database's TLS certificate is not trusted. Give its authority's certificate with sslrootcert=FILE and use the host name that it was issued for, or set sslmode=require to encrypt without checking ({ $cause })
database-tls-failed = TLS to the database failed. Check the server's TLS settings and the URL's sslrootcert, sslcert and sslkey, or set sslmode=disable to connect without encryption ({ $cause })
database-tls-file = a TLS certificate or key cannot be read. Check the paths in sslrootcert, sslcert and sslkey, or in the PGSSL variables ({ $cause })

## enrich doctor

arg-doctor-notify = Also send a test message to ENRICH_NOTIFY_URL
