"""Eye states and head rotation in Pupil Cloud's layout, so that a copy can be analysed like its original."""

from pathlib import Path

import numpy as np

from gazerange.recordings.neon_cloud import EYE_STATES, GYRO, TIME
from gazerange.recordings.recording import Recording
from gazerange.recordings.streams import GYRO_COLUMNS, neon_imu_to_camera
from gazerange.tables import write_table

HEADERS = {name: column.headers[0] for name, column in (TIME | EYE_STATES | GYRO).items()}


def write_sensor_tables(folder: Path, recording: Recording) -> None:
    if (eyes := recording.read_eye_states()) is not None:
        write_table(folder / "3d_eye_states.csv", eyes.round(6).rename(columns=HEADERS))
    if (imu := recording.read_imu()) is not None:
        # The file's axes are those of Neon's IMU, and a rotation's transpose undoes it.
        imu = imu.copy()
        imu[GYRO_COLUMNS] = imu[GYRO_COLUMNS].to_numpy() @ neon_imu_to_camera(np.eye(3)).T
        write_table(folder / "imu.csv", imu.round(6).rename(columns=HEADERS))
