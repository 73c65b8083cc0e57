PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE members (id integer, login varchar(40), note text, password varchar(80), is_active boolean,
    is_admin boolean, PRIMARY KEY (id));
INSERT INTO members VALUES(1,'anna','a; b), (''c'' -- d','c9e346f2c49d58fca124881c073b144c',1,1);
INSERT INTO members VALUES(2,'o''brien',NULL,'7f43df977a79b13762521a51d83a3e8e',0,0);
INSERT INTO members VALUES(3,'jürgen','','eb225525deaef4b50b765e79e3c945e3',1,0);
INSERT INTO members VALUES(4,'sso','',NULL,1,0);
INSERT INTO members VALUES(5,'odd','','$unknown$c2FsdHNhbHQ$ZGlnZXN0ZGlnZXN0',1,0);
CREATE TABLE api_tokens (login varchar(40), password varchar(80));
INSERT INTO api_tokens VALUES('anna','94a08da1fecbb6e8b46990538c7b50b2');
CREATE TABLE files (name varchar(40), md5 varchar(32));
INSERT INTO files VALUES('a.txt','8c7dd922ad47494fc02c388e12c00eac');
CREATE TABLE posts (title varchar(40), post_password varchar(40));
INSERT INTO posts VALUES('Hello','');
COMMIT;
