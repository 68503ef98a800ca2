'use client';

export { Alerts as default } from '../../components/alerts/alerts.tsx';
