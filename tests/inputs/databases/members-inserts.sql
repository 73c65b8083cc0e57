--
-- PostgreSQL database dump
--

\restrict lbDemKz6KcUfM5yQsN72gXZZK9x92ARZgTlOsrRDQ67Sg7Xqks6aIQTJeLPkWow

-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: api_tokens; Type: TABLE; Schema: public; Owner: dba
--

CREATE TABLE public.api_tokens (
    login character varying(40),
    password character varying(80)
);


ALTER TABLE public.api_tokens OWNER TO dba;

--
-- Name: files; Type: TABLE; Schema: public; Owner: dba
--

CREATE TABLE public.files (
    name character varying(40),
    md5 character varying(32)
);


ALTER TABLE public.files OWNER TO dba;

--
-- Name: members; Type: TABLE; Schema: public; Owner: dba
--

CREATE TABLE public.members (
    id integer NOT NULL,
    login character varying(40),
    note text,
    password character varying(80),
    is_active boolean,
    is_admin boolean
);


ALTER TABLE public.members OWNER TO dba;

--
-- Name: posts; Type: TABLE; Schema: public; Owner: dba
--

CREATE TABLE public.posts (
    title character varying(40),
    post_password character varying(40)
);


ALTER TABLE public.posts OWNER TO dba;

--
-- Data for Name: api_tokens; Type: TABLE DATA; Schema: public; Owner: dba
--

INSERT INTO public.api_tokens VALUES ('anna', '94a08da1fecbb6e8b46990538c7b50b2');


--
-- Data for Name: files; Type: TABLE DATA; Schema: public; Owner: dba
--

INSERT INTO public.files VALUES ('a.txt', '8c7dd922ad47494fc02c388e12c00eac');


--
-- Data for Name: members; Type: TABLE DATA; Schema: public; Owner: dba
--

INSERT INTO public.members VALUES (1, 'anna', 'a; b), (''c'' -- d', 'c9e346f2c49d58fca124881c073b144c', true, true);
INSERT INTO public.members VALUES (2, 'o''brien', NULL, '7f43df977a79b13762521a51d83a3e8e', false, false);
INSERT INTO public.members VALUES (3, 'jürgen', '', 'eb225525deaef4b50b765e79e3c945e3', true, false);
INSERT INTO public.members VALUES (4, 'sso', '', NULL, true, false);
INSERT INTO public.members VALUES (5, 'odd', '', '$unknown$c2FsdHNhbHQ$ZGlnZXN0ZGlnZXN0', true, false);


--
-- Data for Name: posts; Type: TABLE DATA; Schema: public; Owner: dba
--

INSERT INTO public.posts VALUES ('Hello', '');


--
-- Name: members members_pkey; Type: CONSTRAINT; Schema: public; Owner: dba
--

ALTER TABLE ONLY public.members
    ADD CONSTRAINT members_pkey PRIMARY KEY (id);


--
-- PostgreSQL database dump complete
--

\unrestrict lbDemKz6KcUfM5yQsN72gXZZK9x92ARZgTlOsrRDQ67Sg7Xqks6aIQTJeLPkWow

