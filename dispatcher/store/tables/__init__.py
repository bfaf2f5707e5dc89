"""The store of record. Times of day are Unix seconds; paid time is whole milliseconds, so sums are exact."""

from dispatcher.store.tables.adapting import Adaptation, FurtherDraft
from dispatcher.store.tables.base import Base
from dispatcher.store.tables.changes import ChangeRow
from dispatcher.store.tables.crowd import STOPPED, Problem, Standing, Worker, WorkerToken
from dispatcher.store.tables.jobs import Job, JobKind
from dispatcher.store.tables.materials import Material, MaterialState
from dispatcher.store.tables.money import Connector, EntryKind, LedgerEntry, PaySheet, Stint, StintState
from dispatcher.store.tables.names import Name
from dispatcher.store.tables.projects import Outcome, Project, ProjectState
from dispatcher.store.tables.prolific import Bonus, BonusState, ProlificAccount, Study, StudyState, Submission
from dispatcher.store.tables.recordings import Draft, Listening, ListeningSteps, Recording, RecordingState
from dispatcher.store.tables.requesters import Requester, Secret, SignIn
from dispatcher.store.tables.upkeep import BackupHold, Erasure
from dispatcher.store.tables.webhooks import Delivery, DeliveryState, Webhook
from dispatcher.store.tables.work import Answer, Batch, BatchState, Claim, Plan, Segment
