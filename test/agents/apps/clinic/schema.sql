-- Chart, slot and appointment numbers are counted per clinic.
create table patients (clinic_id text, id int, name text not null, email text not null, phone text not null,
  stripe_customer text not null, payment_method text not null, balance_cents int not null default 0,
  primary key (clinic_id, id));
create table slots (clinic_id text, id int, starts_at timestamptz not null, taken boolean not null default false,
  primary key (clinic_id, id));
create table appointments (clinic_id text, id serial, patient_id int not null, slot_id int not null,
  status text not null default 'booked', calendar_event text, deposit_intent text, summary text,
  primary key (clinic_id, id));
create table payments (id serial primary key, clinic_id text not null, patient_id int not null, kind text not null,
  cents int not null, stripe_id text not null);
create table refill_requests (id serial primary key, clinic_id text not null, patient_id int not null,
  medication text not null, note text not null, status text not null default 'open');
